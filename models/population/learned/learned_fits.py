from ecumene.population.learned.steps import fits


def model(dbt, session):
    tiles = dbt.ref("tiles_after_industrial")
    sums = dbt.ref("learned_sums")
    means = dbt.ref("learned_means")
    return fits(session, tiles, sums, means)
