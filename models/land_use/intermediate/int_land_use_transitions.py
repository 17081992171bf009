from ecumene.workflows.land_use.steps.fitting import transition_model
from ecumene.workflows.land_use.steps.world import World


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_population")
    coefficients = dbt.ref("land_use_coefficients")
    return transition_model(World(session, tiles), coefficients)
