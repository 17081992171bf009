from ecumene.derived.stages import derive_after


def model(dbt, session):
    tiles = dbt.ref("sources_after_imagery")
    return derive_after("imagery", session, tiles)
