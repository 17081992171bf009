select
    model,
    year,
    zone_id,
    degree,
    {{ ecumene_window_mean('pa', 'size', 'window_decay') }} as wpa,
    {{ ecumene_window_mean('ua', 'size', 'window_decay') }} as wua,
    {{ ecumene_window_mean('mp', 'size', 'window_decay') }} as wmp,
    {{ ecumene_window_mean('doc', 'size', 'window_decay') }} as wdoc
from {{ ref('land_use_windows') }}
cross join {{ ref('stg_land_use_plan') }}
group by model, year, zone_id, degree
