from ecumene.workflows.growth.steps.training import fits


def model(dbt, session):
    history = dbt.ref("growth_history")
    people = dbt.ref("stg_growth_people")
    return fits(session, history, people)
