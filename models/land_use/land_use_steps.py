def model(dbt, session):
    tiles = dbt.ref("tiles_after_population")
    coefficients = dbt.ref("land_use_coefficients")
    demand = dbt.ref("land_use_demand")
    degrees = dbt.ref("urbanisation_degrees")
    if session.study.land_use is None:
        return []
    from ecumene.land_use.runs import Relations, rows
    from ecumene.land_use.world import World

    return rows(World(session, tiles), Relations(coefficients, demand, degrees))
