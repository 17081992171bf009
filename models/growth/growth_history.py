def model(dbt, session):
    observed = dbt.ref("growth_observed")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import training

    return training.zone_history(session, observed)
