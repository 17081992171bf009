from ecumene.workflows.population.steps.training import fits


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_industrial")
    sums = dbt.ref("int_learned_sums")
    means = dbt.ref("int_learned_means")
    return fits(session, tiles, sums, means)
