{{ config(materialized='view') }}

{{ union_of(
    ['sources_after_industrial', 'derived_after_industrial'], ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
