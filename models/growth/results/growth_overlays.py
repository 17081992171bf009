from ecumene.workflows.growth.steps.overlays import overlays


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    extents = dbt.ref("int_growth_extents")
    tiles = dbt.ref("int_growth_tiles")
    conversions = dbt.ref("int_growth_conversions")
    return overlays(session, layers, extents, tiles, conversions)
