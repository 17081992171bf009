{{ ecumene_zone_factors(
    ecumene_due(ref('int_population_totals')), ecumene_due(ref('int_population_weights')), ['method', 'year']
) }}
