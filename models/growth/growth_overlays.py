def model(dbt, session):
    layers = dbt.ref("tiles_after_population")
    extents = dbt.ref("growth_extents")
    tiles = dbt.ref("growth_tiles")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import overlays

    return overlays.overlays(session, layers, extents, tiles)
