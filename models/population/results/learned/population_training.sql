with predictions as (
    select
        fits.method,
        fits.year,
        zone.key as zone_id,
        zone.value::float8 as out_of_bag
    from {{ ref('int_learned_fits') }} as fits
    cross join jsonb_each(fits.findings -> 'out_of_bag') as zone
)

select
    method,
    year,
    zone_id,
    means.census,
    means.weight,
    means.response,
    predictions.out_of_bag
from {{ ref('int_learned_means') }} as means
inner join predictions using (method, year, zone_id)
