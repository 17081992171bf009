{{ placed_tiles(ref('composite_factors'), ref('composite_weights'), ['year']) }}
