{{ config(materialized='view') }}

select
    fits.method,
    fits.year,
    stages.stage,
    tried.splits,
    tried.has_scales,
    tried.by_weight,
    tried.strength,
    tried.mae_pct as rehearsal_mae_pct,
    tried.round,
    tried.covariates,
    tried.candidates,
    sqrt(tried.error) as out_of_bag_rmse,
    tried.is_chosen
from {{ ref('int_learned_fits') }} as fits
cross join (values ('rehearsal', 'rehearsals'), ('forest', 'trials')) as stages (stage, key)
cross join
    jsonb_to_recordset(fits.findings -> stages.key) as tried (
        splits text,
        has_scales boolean,
        by_weight boolean,
        strength float8,
        mae_pct float8,
        round integer,
        covariates integer,
        candidates integer,
        error float8,
        is_chosen boolean
    )
