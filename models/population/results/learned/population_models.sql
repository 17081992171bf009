with out_of_bag as (
    select
        method,
        year,
        {{ ecumene_rmse('out_of_bag', 'response') }} as out_of_bag_rmse,
        {{ ecumene_r2('out_of_bag', 'response') }} as out_of_bag_r2
    from {{ ref('population_training') }}
    group by method, year
),

rehearsed as (
    select
        method,
        year,
        splits,
        by_weight,
        rehearsal_mae_pct
    from {{ ref('population_tuning') }}
    where stage = 'rehearsal' and is_chosen
)

select
    method,
    year,
    fits.applied_from,
    (fits.findings ->> 'zones')::integer as zones,
    fits.trees,
    (fits.findings ->> 'leaf')::integer as leaf,
    rehearsed.splits,
    (fits.findings ->> 'candidates')::integer as candidates,
    fits.scales,
    rehearsed.by_weight,
    fits.strength,
    fits.scatter,
    out_of_bag.out_of_bag_rmse,
    out_of_bag.out_of_bag_r2,
    case
        when fits.applied_from is null
            then coalesce(rehearsed.rehearsal_mae_pct, (fits.findings ->> 'mae_pct')::float8)
    end as rehearsal_mae_pct,
    fits.fingerprint,
    fits.findings ->> 'base' as base,
    fits.softness,
    fits.findings ->> 'note' as note
from {{ ref('int_learned_fits') }} as fits
left join out_of_bag using (method, year)
left join rehearsed using (method, year)
