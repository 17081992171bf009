{{ config(materialized='view') }}

select
    plan.*,
    grids.west,
    grids.north,
    plan.patch * grids.cell_width as patch_width,
    plan.patch * grids.cell_height as patch_height,
    grids.srid,
    grids.wkt
from {{ records(
    'imagery.plan',
    'grid_id text, year integer, patch integer, seed integer, trains boolean, has_test_area boolean'
) }} as plan
inner join {{ source('raw', 'grids') }} as grids using (grid_id)
