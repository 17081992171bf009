from ecumene.workflows.growth.steps.training import cells


def model(dbt, session):
    extents = dbt.ref("int_growth_extents")
    return cells(session, extents)
