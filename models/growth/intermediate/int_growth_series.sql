{{ config(materialized='view') }}

select
    fits.zone_id,
    fits.series,
    (plan.last_year + years.ahead)::integer as year,
    years.value,
    years.lower,
    years.upper
from {{ ref('int_growth_fits') }} as fits
cross join {{ ref('stg_growth_plan') }} as plan
cross join
    unnest(fits.means, fits.lowers, fits.uppers)
    with ordinality as years (value, lower, upper, ahead)
