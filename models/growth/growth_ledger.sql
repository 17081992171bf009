{{ ledger(ref('growth_factors'), ref('growth_population_tiles'), ['scenario', 'year']) }}
