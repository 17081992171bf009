def model(dbt, session):
    layers = dbt.ref("tiles_after_population")
    extents = dbt.ref("growth_extents")
    cells = dbt.ref("growth_cells")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import forest

    return forest.backtests(session, layers, extents, cells)
