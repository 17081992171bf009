{{ ledger(ref('population_factors'), ref('population_tiles'), ['method', 'year']) }}
