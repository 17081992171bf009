{{ config(materialized='view') }}

{{ union_of(
    ['sources_after_load', 'derived_after_load'], ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
