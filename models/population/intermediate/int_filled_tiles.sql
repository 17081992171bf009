-- Unknown land takes the mean weight per area of its zone's known land. A mask is filled alike,
-- with the share of the known land that it lets through.
{% set use = 'role, layer_id, year' %}

with roles as (
    select distinct
        {{ use }},
        roles.is_count,
        roles.is_dated,
        maps.level
    from {{ ref('stg_population_roles') }} as roles
    inner join {{ ref('stg_population_maps') }} as maps using (method, year)
    where roles.has_gaps and layer_id in (select layer_id from {{ ref('int_unknown_tiles') }})
),

amounts as materialized (
    select
        {{ use }},
        roles.level,
        tile_x,
        tile_y,
        areas.rast as areas,
        case when unknown.rast is not null then multiplied(unknown.rast, areas.rast) end as unknown,
        case
            when role = 'weight' then {{ ecumene_as_amount('tiles.rast', 'roles', 'areas.rast') }}
            else masked(areas.rast, {{ ecumene_as_known('tiles.rast', 'roles') }}, false)
        end as known
    from roles
    inner join {{ ref('stg_cell_areas') }} as areas on areas.grid_id = 'study'
    left join {{ ref('int_tiles_after_industrial') }} as tiles using (layer_id, tile_x, tile_y)
    left join {{ ref('int_unknown_tiles') }} as unknown using (layer_id, tile_x, tile_y)
),

means as (
    select
        {{ use }},
        level,
        sums.zone_id,
        sum(sums.total::numeric) filter (where part.sign = 0)
        / nullif(sum(part.sign * sums.total::numeric), 0) as per_m2
    from amounts
    cross join lateral (values (0, known), (1, areas), (-1, unknown)) as part (sign, rast)
    cross join lateral zone_sums(part.rast, 'study', level, tile_x, tile_y) as sums
    group by {{ use }}, level, sums.zone_id
),

factors as (
    select
        {{ use }},
        tile_x,
        tile_y,
        array_agg(zone_id) as zone_ids,
        array_agg(1) as sources,
        array_agg(greatest(per_m2, 0)::float8) as factors
    from means
    inner join {{ ref('stg_zone_runs') }} using (level, zone_id)
    where grid_id = 'study'
    group by {{ use }}, tile_x, tile_y
)

select
    {{ use }},
    tile_x,
    tile_y,
    topped_up(
        areas,
        known,
        scale_zones(array[unknown], 'study', level, tile_x, tile_y, zone_ids, sources, factors),
        role = 'mask'
    ) as rast
from amounts
inner join factors using ({{ use }}, tile_x, tile_y)
where unknown is not null
