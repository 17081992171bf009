from ecumene.workflows.land_use.steps.fitting import coefficients
from ecumene.workflows.land_use.steps.world import World


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_population")
    return coefficients(World(session, tiles))
