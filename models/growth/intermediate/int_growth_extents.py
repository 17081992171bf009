from ecumene.workflows.growth.steps.training import extents


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    return extents(session, layers)
