from ecumene.workflows.urbanisation.steps import classified


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_population")
    return classified(session, tiles)
