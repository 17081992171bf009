from ecumene.workflows.land_use.steps.changes import class_counts


def model(dbt, session):
    steps = dbt.ref("int_land_use_steps")
    return class_counts(session, steps)
