def model(dbt, session):
    cells = dbt.ref("industrial_sampled_cells")
    settings = session.study.industrial
    if settings is None:
        return []
    from ecumene.industrial.fitting import tuning

    return tuning(session, settings, cells)
