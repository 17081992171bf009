{{ config(materialized='view') }}

select
    fits.model,
    trials.round,
    trials.steps,
    trials.learning_rate,
    trials.activation,
    trials.optimizer,
    trials.loss,
    100 * sqrt(trials.validation_mse) as validation_rmse_pct
from {{ ref('int_imagery_fits') }} as fits
cross join lateral jsonb_to_recordset(fits.trials) as trials (
    round integer, steps integer, learning_rate float8, activation text, optimizer text,
    loss text, validation_mse float8
)
