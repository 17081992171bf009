{{ ledger(ref('composite_factors'), ref('composite_maps'), ['year']) }}
