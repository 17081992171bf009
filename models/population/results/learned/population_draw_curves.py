from ecumene.workflows.population.steps.intervals import curves


def model(dbt, session):
    fits = dbt.ref("int_learned_fits")
    sources = dbt.ref("population_draw_zones")
    return curves(session, fits, sources)
