{{ config(materialized='view', indexes=[{'columns': ['method', 'year', 'tile_x', 'tile_y']}]) }}

select
    method,
    year,
    tile_x,
    tile_y,
    coalesce(sum(parts.people::numeric), 0)::float8 as people
from {{ ref('int_population_tiles') }}
left join {{ ref('int_population_parts') }} as parts using (method, year, tile_x, tile_y)
group by method, year, tile_x, tile_y
