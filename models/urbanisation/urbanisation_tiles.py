def model(dbt, session):
    tiles = dbt.ref("tiles_after_population")
    if session.study.urbanisation is None:
        return []
    from ecumene.urbanisation.steps import classified

    return classified(session, tiles)
