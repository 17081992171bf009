from ecumene.workflows.imagery.steps.fitting import fits


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_load")
    patches = dbt.ref("imagery_patches")
    return fits(session, tiles, patches)
