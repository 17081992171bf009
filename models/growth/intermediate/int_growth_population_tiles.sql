{{ ecumene_placed_tiles(ref('int_growth_factors'), ecumene_growth_weights(), ['scenario', 'year']) }}
