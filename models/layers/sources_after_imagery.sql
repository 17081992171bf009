{{ config(materialized='view') }}

{{ union_of(
    ['tiles_after_load'] + imagery_outputs().get('layers', []),
    ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
