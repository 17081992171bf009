from ecumene.workflows.imagery.steps.testing import estimates


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_load")
    fits = dbt.ref("int_imagery_fits")
    patches = dbt.ref("imagery_patches")
    return estimates(session, tiles, fits, patches)
