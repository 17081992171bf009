from ecumene.workflows.growth.steps.fitting import backtests


def model(dbt, session):
    transitions = dbt.ref("int_growth_transitions")
    return backtests(session, transitions)
