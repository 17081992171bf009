def model(dbt, session):
    layers = dbt.ref("tiles_after_population")
    extents = dbt.ref("growth_extents")
    cells = dbt.ref("growth_cells")
    backtests = dbt.ref("growth_backtests")
    if session.study.growth is None:
        return []
    from ecumene.growth.steps import forest

    return forest.importances(session, layers, extents, cells, backtests)
