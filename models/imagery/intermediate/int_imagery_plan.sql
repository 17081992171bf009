{{ config(materialized='view') }}

select
    plan.*,
    grids.west,
    grids.north,
    plan.patch * grids.cell_width as patch_width,
    plan.patch * grids.cell_height as patch_height,
    grids.srid,
    grids.wkt,
    case
        when not plan.trains then array['test']
        when plan.has_test_area then array['train', 'validation', 'train', 'train']
        else array['train', 'validation', 'test', 'train', 'train']
    end as splits
from {{ ref('stg_imagery_plan') }} as plan
inner join {{ ref('stg_grids') }} as grids using (grid_id)
