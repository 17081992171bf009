{{ config(materialized='view') }}

select
    fits.model,
    (row_number() over (partition by fits.model order by epochs.step))::integer as epoch,
    epochs.step,
    epochs.train_loss,
    epochs.validation_loss,
    100 * sqrt(epochs.validation_mse) as validation_rmse_pct
from {{ ref('int_imagery_fits') }} as fits
cross join lateral jsonb_to_recordset(fits.epochs) as epochs (
    step integer, train_loss float8, validation_loss float8, validation_mse float8
)
