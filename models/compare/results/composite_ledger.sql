{{ ecumene_ledger(ref('int_composite_factors'), ref('int_composite_maps'), ['year']) }}
