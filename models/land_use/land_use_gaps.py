def model(dbt, session):
    steps = dbt.ref("land_use_steps")
    if session.study.land_use is None:
        return []
    from ecumene.land_use.gaps import gaps

    return gaps(session, steps)
