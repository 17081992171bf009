def model(dbt, session):
    history = dbt.ref("growth_history")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import training

    return training.fits(session, history)
