def model(dbt, session):
    tiles = dbt.ref("tiles_after_load")
    if session.study.imagery is None or not session.study.imagery.labels:
        return []
    from ecumene.imagery.steps import patch_labels

    return patch_labels(session, tiles)
