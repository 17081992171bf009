def model(dbt, session):
    classes = dbt.ref("urbanisation_tiles")
    if session.study.urbanisation is None:
        return []
    from ecumene.urbanisation.steps import on_study_grid

    return on_study_grid(session, classes)
