{{ config(materialized='view') }}

{{ union_of(
    ['tiles_after_industrial'] + population_outputs().layers,
    ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
