{{ config(indexes=[{'columns': ['model', 'year', 'tile_x', 'tile_y']}]) }}

with land as not materialized (
    select * from {{ ref('int_land_use_steps') }}
    where part = 'land'
)

select
    simulated.model,
    scenario,
    simulated.year,
    tile_x,
    tile_y,
    as_pixel_categories(initial.rast, observed.rast, simulated.rast, settings.residential) as rast
from land as simulated
inner join land as observed using (scenario, year, tile_x, tile_y)
inner join land as initial using (scenario, tile_x, tile_y)
cross join {{ ref('stg_land_use_plan') }} as settings
where
    simulated.model not in ('observed', 'start')
    and observed.model = 'observed'
    and initial.model = 'start'
