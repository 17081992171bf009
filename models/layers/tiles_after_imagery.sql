{{ config(materialized='view') }}

{{ union_of(
    ['sources_after_imagery', 'derived_after_imagery'], ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
