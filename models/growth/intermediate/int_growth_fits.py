from ecumene.workflows.growth.steps.training import fits


def model(dbt, session):
    history = dbt.ref("growth_history")
    return fits(session, history)
