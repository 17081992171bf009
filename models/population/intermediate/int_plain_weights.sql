{{ config(materialized='view') }}

-- Weights that need no work are read where they lie, and not copied.
{% set maps = ref('stg_population_maps') %}
{% set keys = 'method, year, maps.level, maps.is_learned, tiles.tile_x, tiles.tile_y' %}

select
    {{ keys }},
    tiles.rast,
    tiles.unmasked,
    tiles.land
from {{ maps }} as maps
inner join {{ ref('int_prepared_weights') }} as tiles using (method, year)

union all

select
    {{ keys }},
    tiles.rast,
    null as unmasked,
    null as land
from {{ maps }} as maps
inner join {{ ref('stg_population_roles') }} as roles using (method, year)
inner join {{ ref('int_tiles_after_industrial') }} as tiles on roles.layer_id = tiles.layer_id
where not maps.is_prepared and roles.role = 'weight'

union all

select
    {{ keys }},
    tiles.rast,
    null as unmasked,
    null as land
from {{ maps }} as maps
inner join {{ ref('stg_cell_areas') }} as tiles on tiles.grid_id = 'study'
where not (maps.is_prepared or maps.has_weight or maps.is_blend)
