from ecumene.workflows.compare.steps.overlay import counted_people
from ecumene.workflows.compare.steps.views import Comparison


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    composite = dbt.ref("int_composite_maps")
    return counted_people(Comparison(session, layers, composite))
