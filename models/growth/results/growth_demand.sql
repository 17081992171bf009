with forecasts as (
    select
        zone_id,
        year,
        max(value) filter (where series = 'built_share') as built_share,
        max(value) filter (where series = 'built_density') as built_density,
        max(value) filter (where series = 'built_cells') as baseline_cells,
        max(spread) as new_spread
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

training as (
    select
        zone_id,
        max(year) as last_year,
        (max(built_cells) - min(built_cells))::float8 / (max(year) - min(year)) as yearly_cells,
        (array_agg(population order by year desc))[1] as last_population
    from {{ ref('growth_history') }}
    group by zone_id
),

people as (
    select
        *,
        max(population) filter (where scenario = 'baseline') over (partition by zone_id, year)
            as baseline_population
    from {{ ref('stg_growth_people') }}
),

needs as (
    select
        people.*,
        people.population * forecasts.built_share as built_population,
        forecasts.built_density,
        forecasts.new_spread,
        coalesce(land.built, 0) as start_cells,
        coalesce(land.free, 0) as free,
        -- A scenario's people live at the baseline's density.
        round((
            forecasts.baseline_cells
            * coalesce(people.population / nullif(people.baseline_population, 0), 1)
        )::numeric) as needed,
        training.yearly_cells * (year - training.last_year) as by_line,
        coalesce(land.built, 0)
        * (people.population / nullif(training.last_population, 0) - 1) as by_constant_density
    from people
    inner join forecasts using (zone_id, year)
    left join training using (zone_id)
    left join land using (zone_id)
),

-- A dip in the need unbuilds nothing, so the rise after it builds nothing either.
so_far as (
    select
        *,
        greatest(max(needed) over years - start_cells, 0) as wanted,
        greatest(max(needed) over earlier - start_cells, 0) as wanted_before,
        greatest(max(by_constant_density) over years, 0) as at_constant_density
    from needs
    window
        years as (partition by scenario, zone_id order by year),
        earlier as (years rows between unbounded preceding and 1 preceding)
),

bounded as (
    select
        *,
        start_cells + least(greatest(round((1 + wanted) / factor - 1), 0), free) as cells_lower,
        start_cells + least(round(max((1 + wanted) * factor) over years - 1), free) as cells_upper
    from so_far, exp(1.96 * new_spread) as factor
    window years as (partition by scenario, zone_id order by year)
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
    ln(greatest(cells_upper, 1) / greatest(cells_lower, 1)) / (2 * 1.96) as spread,
    cells_lower,
    cells_upper,
    (wanted - wanted_before)::bigint as demand,
    (least(wanted, free) - least(wanted_before, free))::bigint as converted,
    (greatest(wanted, free) - greatest(wanted_before, free))::bigint as shortfall,
    (start_cells + least(wanted, free))::bigint as built_cells,
    new_spread,
    (start_cells + least(by_line, free))::bigint as line_cells,
    case when population is not null then start_cells + least(at_constant_density, free) end::bigint
        as constant_density_cells
from bounded
union all
-- A zone that no map shows has people, but no forecast.
select scenario, zone_id, year, population, population_source{{ ', null' * 14 }}
from people
where year in (select year from forecasts) and zone_id not in (select zone_id from forecasts)
