{{ config(materialized='view') }}

select
    model,
    year,
    wpa,
    wua,
    wmp,
    wdoc,
    pa,
    ua,
    persistence_pct,
    mp,
    figure_of_merit,
    doc,
    mbe
from {{ ref('land_use_area_accuracy') }} as means
inner join {{ ref('land_use_pixels') }} as pixels using (model, year)
where coalesce(means.zone_id, means.degree, pixels.zone_id, pixels.degree) is null
