from ecumene.workflows.growth.steps.scoring import candidates


def model(dbt, session):
    layers = dbt.ref("int_tiles_after_population")
    extents = dbt.ref("int_growth_extents")
    cells = dbt.ref("int_growth_cells")
    demand = dbt.ref("growth_demand")
    transitions = dbt.ref("int_growth_transitions")
    return candidates(session, layers, extents, cells, demand, transitions)
