{{ config(indexes=[{'columns': ['method', 'year', 'tile_x', 'tile_y']}]) }}

{{ placed_tiles(ref('population_factors'), ref('population_weights'), ['method', 'year']) }}
