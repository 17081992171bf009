with cells as (
    select
        estimates.model,
        patches.stratum,
        unnest(estimates.labels) as label,
        unnest(estimates.estimates) as estimate
    from {{ ref('int_imagery_estimates') }} as estimates
    inner join {{ ref('imagery_patches') }} as patches using (patch_x, patch_y, in_test_area)
)

select
    model,
    coalesce(stratum, 'all') as stratum,
    count(*) as cells,
    100 * avg(label) as built_pct,
    {{ ecumene_r2('estimate', 'label') }} as r2,
    100 * {{ ecumene_rmse('estimate', 'label') }} as rmse_pct,
    100 * {{ ecumene_bias('estimate', 'label') }} as bias_pct
from cells
group by model, rollup (stratum)
