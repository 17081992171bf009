from ecumene.workflows.population.steps.scoring import weights


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_industrial")
    fits = dbt.ref("int_learned_fits")
    priors = dbt.ref("int_plain_weights")
    return weights(session, tiles, fits, priors)
