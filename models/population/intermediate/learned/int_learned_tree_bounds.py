from ecumene.workflows.population.steps.inputs import Relations
from ecumene.workflows.population.steps.scoring import tree_bounds


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_industrial")
    ground = dbt.ref("int_learned_ground")
    softness = dbt.ref("int_learned_softness")
    fits = dbt.ref("int_learned_fits")
    maps = dbt.ref("int_population_tiles")
    return tree_bounds(session, Relations(tiles, ground, softness), fits, maps)
