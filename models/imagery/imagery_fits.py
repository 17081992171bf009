def model(dbt, session):
    tiles = dbt.ref("tiles_after_load")
    patches = dbt.ref("imagery_patches")
    if session.study.imagery is None:
        return []
    if session.study.imagery.model:
        from ecumene.imagery.steps import stored_model

        return stored_model(session)
    from ecumene.imagery.fitting import fits

    return fits(session, tiles, patches)
