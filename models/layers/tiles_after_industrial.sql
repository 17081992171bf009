{{ config(materialized='view') }}

{{ union_of(
    ['tiles_after_imagery'],
    ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
