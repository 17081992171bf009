from ecumene.workflows.growth.steps.rasterize import tiles


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    extents = dbt.ref("int_growth_extents")
    demand = dbt.ref("growth_demand")
    candidates = dbt.ref("int_growth_candidates")
    conversions = dbt.ref("int_growth_conversions")
    return tiles(session, layers, extents, demand, candidates, conversions)
