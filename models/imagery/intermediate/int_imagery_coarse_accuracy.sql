with cells as (
    select
        model,
        unnest(coarse_cells) as coarse_cell,
        unnest(labels) as label,
        unnest(estimates) as estimate
    from {{ ref('int_imagery_estimates') }}
),

-- A coarse cell with only a few test cells would be as noisy as they are, so it must be whole.
coarse as (
    select
        model,
        avg(label) as label,
        avg(estimate) as estimate
    from cells
    group by model, coarse_cell
    having count(*) = (select plan.coarse_rows * plan.coarse_cols from {{ ref('int_imagery_plan') }} as plan)
)

select
    model,
    count(*) as cells,
    {{ ecumene_r2('estimate', 'label') }} as r2,
    100 * {{ ecumene_rmse('estimate', 'label') }} as rmse_pct,
    100 * {{ ecumene_bias('estimate', 'label') }} as bias_pct
from coarse
group by model
