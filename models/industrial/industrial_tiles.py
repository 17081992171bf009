def model(dbt, session):
    dbt.ref("industrial_tuning")  # which stores the forest
    tiles = dbt.ref("tiles_after_imagery")
    settings = session.study.industrial
    if settings is None:
        return []
    from ecumene.industrial.tiles import classified_tiles

    return classified_tiles(session, settings, tiles)
