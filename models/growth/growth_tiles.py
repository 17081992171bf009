def model(dbt, session):
    layers = dbt.ref("tiles_after_population")
    extents = dbt.ref("growth_extents")
    demand = dbt.ref("growth_demand")
    candidates = dbt.ref("growth_candidates")
    conversions = dbt.ref("growth_conversions")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import painting

    return painting.tiles(session, layers, extents, demand, candidates, conversions)
