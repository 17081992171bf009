def model(dbt, session):
    tiles = dbt.ref("tiles_after_imagery")
    settings = session.study.industrial
    if settings is None or settings.labels is None:
        return []
    from ecumene.industrial.tiles import sampled_cells

    return sampled_cells(session, settings, tiles)
