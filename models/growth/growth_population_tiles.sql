{{ placed_tiles(ref('growth_factors'), growth_weights(), ['scenario', 'year']) }}
