from ecumene.workflows.compare.steps.overlay import composite
from ecumene.workflows.compare.steps.views import Comparison


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    return composite(Comparison(session, layers))
