def model(dbt, session):
    layers = dbt.ref("tiles_after_population")
    extents = dbt.ref("growth_extents")
    cells = dbt.ref("growth_cells")
    demand = dbt.ref("growth_demand")
    dbt.ref("growth_importances")  # stores the forest
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import scoring

    return scoring.candidates(session, layers, extents, cells, demand)
