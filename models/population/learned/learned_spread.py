from ecumene.population.learned.steps import spread


def model(dbt, session):
    tiles = dbt.ref("tiles_after_industrial")
    maps = dbt.ref("population_tiles")
    return spread(session, tiles, maps)
