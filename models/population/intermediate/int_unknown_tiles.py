from ecumene.workflows.population.steps.weights import unknown_shares


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_industrial")
    return unknown_shares(session, tiles)
