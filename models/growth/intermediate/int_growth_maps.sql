{{ config(materialized='view') }}

{% set columns %}
    scenario, year, 'study' as grid_id, 0::real as fill, tile_x, tile_y, rast
{% endset %}

select
    map,
    {{ columns }}
from {{ ref('int_growth_tiles') }}
where map <> 'weights'

union all

select
    'growth_population' as map,
    {{ columns }}
from {{ ref('int_growth_population_tiles') }}
