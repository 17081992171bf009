with matrices as (
    select
        area,
        sum(hits) as hits,
        sum(misses) as misses,
        sum(false_alarms) as false_alarms,
        sum(rejections) as rejections,
        sum(hits + misses + false_alarms + rejections) as cells
    from {{ ref('int_industrial_outcomes') }}
    group by rollup (area)
    having count(*) > 0 and (area is not null or grouping(area) = 1)
),

shares as (
    select
        area,
        cells::bigint as cells,
        100 * (hits + misses) / cells as reference_pct,
        100 * (hits + false_alarms) / cells as predicted_pct,
        100 * (false_alarms - misses) / cells as difference_pct,
        {{ ecumene_binary_correlation('hits', 'misses', 'false_alarms', 'rejections') }} as correlation
    from matrices
)

select
    *,
    case
        when area is null
            then corr(reference_pct, predicted_pct) filter (where area is not null) over ()
    end as share_correlation
from shares
