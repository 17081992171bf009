{{ config(materialized='view') }}

{{ union_of(
    ['sources_after_population', 'derived_after_population'], ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
