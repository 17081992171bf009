def model(dbt, session):
    tiles = dbt.ref("tiles_after_load")
    fits = dbt.ref("imagery_fits")
    patches = dbt.ref("imagery_patches")
    if session.study.imagery is None or not session.study.imagery.labels:
        return []
    from ecumene.imagery.testing import examples

    return examples(session, tiles, fits, patches)
