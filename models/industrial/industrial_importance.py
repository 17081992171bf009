def model(dbt, session):
    dbt.ref("industrial_tuning")  # which stores the forest
    settings = session.study.industrial
    if settings is None:
        return []
    from ecumene.industrial.fitting import importances

    return importances(session)
