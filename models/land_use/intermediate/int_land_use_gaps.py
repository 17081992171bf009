from ecumene.workflows.land_use.steps.gaps import gaps


def model(dbt, session):
    steps = dbt.ref("int_land_use_steps")
    return gaps(session, steps)
