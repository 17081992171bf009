with pooled as (
    select
        *,
        sum(start_amount) over pool as land,
        coalesce(sum(amount) over pool, 0) as stated,
        count(*) filter (where amount is null) over pool as blanks,
        sum(start_amount) filter (where amount is null) over pool as blank_land,
        -- Areas measured elsewhere never quite match a count of cells.
        case when bool_or(is_from_area) over pool then 0.005 else 1e-12 end as tolerance
    from {{ ref('land_use_targets') }}
    inner join {{ ref('land_use_classes') }} using (class)
    window pool as (partition by scenario, year, zone_id, is_fixed)
),

-- Classes left blank share the rest as they did at the start. A demand that still does not add up
-- to the land is kept as it is, for the simulation to refuse.
fitted as (
    select
        *,
        round(
            case
                when is_fixed then start_amount
                when amount is null
                    then
                        greatest(land - stated, 0)
                        * coalesce(start_amount / nullif(blank_land, 0), 1.0 / blanks)
                when (blanks = 0 or stated > land) and abs(stated - land) <= tolerance * land
                    then coalesce(amount * land / nullif(stated, 0), 0)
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
                    end desc,
                    class asc
            ) <= round(sum(exact % 1) over region)
        )::integer as cells
    from fitted
    window region as (partition by scenario, year, zone_id)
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
left join (select * from {{ ref('land_use_targets') }} where class = 0) as people
    using (scenario, year, zone_id)
