from ecumene.workflows.growth.steps.forest import transition_forest


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    extents = dbt.ref("int_growth_extents")
    cells = dbt.ref("int_growth_cells")
    backtests = dbt.ref("growth_backtests")
    return transition_forest(session, layers, extents, cells, backtests)
