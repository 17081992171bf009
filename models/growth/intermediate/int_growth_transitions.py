from ecumene.workflows.growth.steps.fitting import transition_model


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    extents = dbt.ref("int_growth_extents")
    cells = dbt.ref("int_growth_cells")
    return transition_model(session, layers, extents, cells)
