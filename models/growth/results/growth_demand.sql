with forecasts as (
    select
        zone_id,
        year,
        max(value) filter (where series = 'built_share') as built_share,
        max(value) filter (where series = 'built_density') as built_density,
        max(value) filter (where series = 'gross_density') as gross_density
    from {{ ref('int_growth_series') }}
    group by zone_id, year
),

land as (
    select
        zone_id,
        sum(count) filter (where year is not null) as built,
        sum(count) filter (where year is null) as free
    from {{ ref('int_growth_cells') }}
    group by zone_id
),

housed as (
    select
        people.scenario,
        zone_id,
        year,
        people.population,
        people.population_source,
        people.population * forecasts.built_share as built_population,
        forecasts.built_density,
        forecasts.gross_density,
        routes.model as route,
        routes.spreads[row_number() over (partition by scenario, zone_id order by year)] as spread,
        coalesce(land.built, 0) as start_cells,
        coalesce(land.free, 0) as free
    from {{ ref('stg_growth_people') }} as people
    inner join forecasts using (zone_id, year)
    inner join {{ ref('int_growth_fits') }} as routes using (zone_id)
    left join land using (zone_id)
    where routes.series = 'built_cells' and routes.is_chosen
),

needs as (
    select
        *,
        -- With no density to go by, a zone stays as it is.
        coalesce(round(case
            when route = 'built_density' then built_population / nullif(built_density, 0)
            else population / nullif(gross_density, 0)
        end::numeric), start_cells) as needed
    from housed
),

-- A dip in the need unbuilds nothing, so the rise after it builds nothing either.
so_far as (
    select
        *,
        greatest(max(needed) over years - start_cells, 0) as wanted,
        greatest(max(needed) over earlier - start_cells, 0) as wanted_before
    from needs
    window
        years as (partition by scenario, zone_id order by year),
        earlier as (years rows between unbounded preceding and 1 preceding)
)

select
    scenario,
    zone_id,
    year,
    population,
    population_source,
    built_population,
    built_density,
    start_cells::bigint as start_cells,
    needed::float8 as needed_cells,
    spread,
    greatest(round(needed * exp(-1.96 * spread)), start_cells) as cells_lower,
    greatest(round(needed * exp(1.96 * spread)), start_cells) as cells_upper,
    (wanted - wanted_before)::bigint as demand,
    (least(wanted, free) - least(wanted_before, free))::bigint as converted,
    (greatest(wanted, free) - greatest(wanted_before, free))::bigint as shortfall,
    (start_cells + least(wanted, free))::bigint as built_cells
from so_far
