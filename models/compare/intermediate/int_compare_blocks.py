from ecumene.workflows.compare.steps.blocks import block_tiles
from ecumene.workflows.compare.steps.views import Comparison


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    composite = dbt.ref("int_composite_maps")
    return block_tiles(Comparison(session, layers, composite))
