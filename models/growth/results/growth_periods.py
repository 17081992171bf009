from ecumene.workflows.growth.steps.training import growth_periods


def model(dbt, session):
    history = dbt.ref("growth_history")
    return growth_periods(session, history)
