def model(dbt, session):
    extents = dbt.ref("growth_extents")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import training

    return training.cells(session, extents)
