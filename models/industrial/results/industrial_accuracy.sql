with entries as (
    select
        *,
        reference = 'industrial' as is_industrial,
        reference = predicted as is_right
    from {{ ref('industrial_confusion') }}
),

matrices as (
    select
        design,
        area,
        sum(cells)::integer as cells,
        sum(cells::float8) filter (where is_industrial and is_right) as hits,
        sum(cells::float8) filter (where is_industrial and not is_right) as misses,
        sum(cells::float8) filter (where not is_industrial and not is_right) as false_alarms,
        sum(cells::float8) filter (where not is_industrial and is_right) as rejections
    from entries
    group by design, area
)

select
    design,
    area,
    cells,
    (hits + rejections) / cells as overall_accuracy,
    {{ ecumene_cohens_kappa('hits', 'misses', 'false_alarms', 'rejections') }} as kappa,
    {{ ecumene_recall('hits', 'misses') }} as producers_industrial,
    {{ ecumene_precision('hits', 'false_alarms') }} as users_industrial,
    {{ ecumene_recall('rejections', 'false_alarms') }} as producers_non_industrial,
    {{ ecumene_precision('rejections', 'misses') }} as users_non_industrial
from matrices
