select
    model,
    year,
    zone_id,
    degree,
    {{ window_mean('pa', 'size', 'window_decay') }} as wpa,
    {{ window_mean('ua', 'size', 'window_decay') }} as wua,
    {{ window_mean('mp', 'size', 'window_decay') }} as wmp,
    {{ window_mean('doc', 'size', 'window_decay') }} as wdoc
from {{ ref('land_use_windows') }}
cross join {{ land_use_plan() }} as settings
group by model, year, zone_id, degree
