from ecumene.workflows.growth.steps.training import zone_history


def model(dbt, session):
    observed = dbt.ref("int_growth_observed")
    return zone_history(session, observed)
