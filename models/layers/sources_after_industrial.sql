{{ config(materialized='view') }}

{{ union_of(
    ['tiles_after_imagery'] + industrial_outputs().get('layers', []),
    ['layer_id', 'tile_x', 'tile_y', 'rast']
) }}
