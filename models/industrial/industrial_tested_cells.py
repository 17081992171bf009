def model(dbt, session):
    dbt.ref("industrial_tuning")  # which stores the forest
    cells = dbt.ref("industrial_sampled_cells")
    settings = session.study.industrial
    if settings is None or settings.labels is None:
        return []
    from ecumene.industrial.fitting import tested_cells

    return tested_cells(session, settings, cells)
