from ecumene.workflows.population.steps.intervals import patches


def model(dbt, session):
    maps = dbt.ref("int_population_tiles")
    sources = dbt.ref("population_draw_zones")
    return patches(session, maps, sources)
