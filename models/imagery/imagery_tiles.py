def model(dbt, session):
    tiles = dbt.ref("tiles_after_load")
    fits = dbt.ref("imagery_fits")
    networks = dbt.ref("imagery_networks")
    if session.study.imagery is None:
        return []
    from ecumene.imagery.steps import map_tiles

    return map_tiles(session, tiles, fits, networks)
