from ecumene.workflows.compare.steps.scores import sums
from ecumene.workflows.compare.steps.views import Comparison


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    composite = dbt.ref("int_composite_maps")
    blocks = dbt.ref("int_compare_blocks")
    return sums(Comparison(session, layers, composite, blocks))
