from ecumene.workflows.population.steps.ground import softness


def model(dbt, session):
    zones = dbt.ref("int_learned_zones")
    return softness(session, zones)
