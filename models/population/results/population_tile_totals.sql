{{ config(materialized='view', indexes=[{'columns': ['method', 'year', 'tile_x', 'tile_y']}]) }}

with of_groups as (
    {{ ecumene_union_of(['int_group_tiles'], {
        'method': 'text', 'year': 'integer', 'group_name': 'text',
        'tile_x': 'integer', 'tile_y': 'integer', 'tile_total': 'float8',
    }) }}
)

select
    method,
    year,
    null::text as group_name,
    tile_x,
    tile_y,
    tile_total as people
from {{ ref('int_population_tiles') }}
union all
select * from of_groups
