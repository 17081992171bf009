from ecumene.workflows.imagery.steps.mapping import fraction_tiles


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_load")
    fits = dbt.ref("int_imagery_fits")
    return fraction_tiles(session, tiles, fits)
