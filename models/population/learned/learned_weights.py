from ecumene.population.learned.steps import weights


def model(dbt, session):
    dbt.ref("learned_fits")  # which stores the forests
    tiles = dbt.ref("tiles_after_industrial")
    priors = dbt.ref("plain_weights")
    return weights(session, tiles, priors)
