def model(dbt, session):
    tiles = dbt.ref("tiles_after_population")
    if session.study.land_use is None:
        return []
    from ecumene.land_use.fitting import coefficients
    from ecumene.land_use.world import World

    return coefficients(World(session, tiles))
