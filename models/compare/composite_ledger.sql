{{ ledger(ref('composite_factors'), ref('composite_tiles'), ['year']) }}
