from ecumene.ingest.derived.steps import derived_tiles


def model(dbt, session):
    tiles = dbt.ref("stg_tiles")
    return derived_tiles(session, tiles, "load")
