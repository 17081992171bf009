{{ ecumene_ledger(ref('int_growth_factors'), ref('int_growth_population_tiles'), ['scenario', 'year']) }}
