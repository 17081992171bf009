{{ config(materialized='view') }}

with best_epochs as (
    select distinct on (model)
        model,
        max(step) over (partition by model) as steps,
        step as best_step
    from {{ ref('imagery_losses') }}
    order by model, validation_rmse_pct, step
)

select
    model,
    (recipe ->> 'learning_rate')::float8 as learning_rate,
    recipe ->> 'activation' as activation,
    recipe ->> 'optimizer' as optimizer,
    recipe ->> 'loss' as loss,
    coalesce(steps, max(steps) over (), 0) as steps,
    best_step,
    100 * sqrt(validation_mse) as validation_rmse_pct,
    is_chosen
from {{ ref('int_imagery_fits') }}
left join best_epochs using (model)
where recipe is not null
