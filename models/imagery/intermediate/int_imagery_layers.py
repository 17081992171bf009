from ecumene.workflows.imagery.steps.mapping import layer_tiles


def model(dbt, session):
    fractions = dbt.ref("int_imagery_tiles")
    return layer_tiles(session, fractions)
