{{ config(indexes=[{'columns': ['method', 'year', 'tile_x', 'tile_y']}]) }}

{{ ecumene_placed_tiles(ref('int_population_factors'), ref('int_population_weights'), ['method', 'year']) }}
