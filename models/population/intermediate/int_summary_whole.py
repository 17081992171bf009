from ecumene.workflows.population.zone_summary import whole_people


def model(dbt, session):
    estimates = dbt.ref("int_summary_people")
    return whole_people(session, estimates)
