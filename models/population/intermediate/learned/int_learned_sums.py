from ecumene.workflows.population.steps.training import covariate_sums


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_industrial")
    priors = dbt.ref("int_plain_weights")
    return covariate_sums(session, tiles, priors)
