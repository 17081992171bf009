from ecumene.derived.stages import derive_after


def model(dbt, session):
    tiles = dbt.ref("sources_after_load")
    return derive_after("load", session, tiles)
