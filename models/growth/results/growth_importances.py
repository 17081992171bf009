from ecumene.workflows.growth.steps.fitting import importances


def model(dbt, session):
    transitions = dbt.ref("int_growth_transitions")
    return importances(session, transitions)
