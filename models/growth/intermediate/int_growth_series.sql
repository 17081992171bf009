{{ config(materialized='view') }}

select
    fits.zone_id,
    fits.series,
    (plan.last_year + years.ahead)::integer as year,
    years.value,
    years.lower,
    years.upper,
    years.spread
from {{ ref('int_growth_fits') }} as fits
cross join {{ ref('stg_growth_plan') }} as plan
cross join
    unnest(fits.means, fits.lowers, fits.uppers, fits.spreads)
    with ordinality as years (value, lower, upper, spread, ahead)
