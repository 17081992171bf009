def model(dbt, session):
    fractions = dbt.ref("imagery_tiles")
    if session.study.imagery is None:
        return []
    from ecumene.imagery.steps import layer_tiles

    return layer_tiles(session, fractions)
