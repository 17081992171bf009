{% set steps = ref('int_land_use_steps') %}

with people as (
    select
        simulated.model,
        scenario,
        year,
        tile_x,
        tile_y,
        simulated.rast as simulated,
        observed.rast as observed
    from {{ steps }} as simulated
    inner join {{ steps }} as observed using (scenario, year, part, tile_x, tile_y)
    where part = 'people' and observed.model = 'observed' and simulated.model <> 'observed'
),

-- A year may have an observed map of land, of people, or of both.
scored as (
    select * from {{ ref('land_use_agreement') }}
    full join people using (model, scenario, year, tile_x, tile_y)
)

select
    scored.model,
    scored.year,
    tallies.*
from scored
left join {{ steps }} as degrees
    on
        (degrees.part, degrees.year, degrees.tile_x, degrees.tile_y)
        = ('degree', scored.year, scored.tile_x, scored.tile_y)
inner join {{ steps }} as fringe
    on (fringe.part, fringe.tile_x, fringe.tile_y) = ('fringe', scored.tile_x, scored.tile_y)
cross join {{ ref('stg_land_use_plan') }} as settings
cross join
    lateral pixel_tallies(
        scored.rast, degrees.rast, fringe.rast, scored.simulated, scored.observed,
        settings.level, scored.tile_x, scored.tile_y
    ) as tallies
