from ecumene.workflows.growth.steps.forest import backtests


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    extents = dbt.ref("int_growth_extents")
    cells = dbt.ref("int_growth_cells")
    return backtests(session, layers, extents, cells)
