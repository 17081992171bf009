from ecumene.workflows.industrial.steps.fitting import importances


def model(dbt, session):
    forest = dbt.ref("int_industrial_forest")
    return importances(session, forest)
