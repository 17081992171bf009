from ecumene.derived.stages import derive_after


def model(dbt, session):
    tiles = dbt.ref("sources_after_industrial")
    return derive_after("industrial", session, tiles)
