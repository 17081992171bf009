def model(dbt, session):
    layers = dbt.ref("tiles_after_population")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import training

    return training.extents(session, layers)
