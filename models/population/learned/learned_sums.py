from ecumene.population.learned.steps import sums


def model(dbt, session):
    tiles = dbt.ref("tiles_after_industrial")
    priors = dbt.ref("plain_weights")
    return sums(session, tiles, priors)
