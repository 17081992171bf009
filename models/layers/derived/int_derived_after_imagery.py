from ecumene.ingest.derived.steps import derived_tiles


def model(dbt, session):
    tiles = dbt.ref("int_sources_after_imagery")
    return derived_tiles(session, tiles, "imagery")
