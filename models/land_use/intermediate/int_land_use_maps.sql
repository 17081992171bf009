{{ config(materialized='view') }}

select
    case part when 'land' then 'land_use' else 'land_use_population' end as map,
    scenario,
    year,
    'study' as grid_id,
    case part when 'land' then 'NaN' else 0::real end as fill,
    tile_x,
    tile_y,
    rast
from {{ ref('int_land_use_steps') }}
where model = 'simulation' and part in ('land', 'people')

union all

select
    'land_use_agreement' as map,
    scenario,
    year,
    'study' as grid_id,
    'NaN'::real as fill,
    tile_x,
    tile_y,
    rast
from {{ ref('land_use_agreement') }}
where model = 'simulation'
