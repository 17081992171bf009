from ecumene.workflows.population.steps.scoring import spread


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_industrial")
    fits = dbt.ref("int_learned_fits")
    maps = dbt.ref("int_population_tiles")
    return spread(session, tiles, fits, maps)
