from ecumene.ingest.derived.steps import derived_tiles


def model(dbt, session):
    tiles = dbt.ref("int_sources_after_industrial")
    return derived_tiles(session, tiles, "industrial")
