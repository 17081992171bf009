from ecumene.workflows.industrial.steps.fitting import tuning


def model(dbt, session):
    forest = dbt.ref("int_industrial_forest")
    return tuning(session, forest)
