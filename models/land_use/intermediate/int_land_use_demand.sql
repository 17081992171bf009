with pooled as (
    select
        *,
        sum(start_amount) over pool as land,
        coalesce(sum(amount) over pool, 0) as stated,
        count(*) filter (where amount is null) over pool as blanks,
        -- Areas measured elsewhere never quite match a count of cells.
        case when bool_or(is_from_area) over pool then area_tolerance else 1e-12 end as tolerance
    from {{ ref('int_land_use_targets') }}
    inner join {{ ref('land_use_classes') }} using (class)
    cross join {{ ref('stg_land_use_plan') }}
    window pool as (partition by scenario, year, zone_id, is_fixed)
),

-- A demand that is far from adding up to the land is kept as it is, for the simulation to refuse.
fitted as (
    select
        *,
        round(
            case
                when is_fixed then start_amount
                when (blanks = 0 or stated > land) and abs(stated - land) <= tolerance * land
                    then amount * coalesce(land / nullif(stated, 0), 0)
                else amount
            end::numeric,
            6
        ) as exact
    from pooled
),

-- Largest remainders, but residential land is always rounded to its nearest cell, so that a demand
-- which only grows never asks for a demolition.
rounded as (
    select
        *,
        floor(exact) + (
            row_number() over (
                region order by
                    case
                        when class_name = 'residential' then 3 * round(exact % 1) - 1
                        else exact % 1
                    end desc nulls last,
                    class asc
            ) <= round(sum(exact % 1) over region)
        )::integer as cells
    from fitted
    window region as (partition by scenario, year, zone_id)
),

people as (
    select * from {{ ref('int_land_use_targets') }}
    where class = 0
)

select
    scenario,
    year,
    zone_id,
    rounded.class,
    rounded.class_name,
    rounded.start_amount::bigint as start_cells,
    rounded.cells::bigint as cells,
    rounded.cell_km2,
    people.amount as people
from rounded
left join people using (scenario, year, zone_id)
