{{ config(materialized='view', indexes=[{'columns': ['model', 'year', 'tile_x', 'tile_y']}]) }}

select
    model,
    case part when 'land' then 'land_use' else 'land_use_population' end as map,
    scenario,
    year,
    tile_x,
    tile_y,
    rast
from {{ ref('int_land_use_steps') }}
where model <> 'simulation' and part in ('land', 'people')
