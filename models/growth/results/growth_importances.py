from ecumene.workflows.growth.steps.forest import importances


def model(dbt, session):
    forest = dbt.ref("int_growth_forest")
    return importances(session, forest)
