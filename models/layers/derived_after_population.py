from ecumene.derived.stages import derive_after


def model(dbt, session):
    tiles = dbt.ref("sources_after_population")
    return derive_after("population", session, tiles)
