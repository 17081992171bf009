{{ config(materialized='view') }}

select
    fits.method,
    fits.year,
    effects.*
from {{ ref('int_learned_fits') }} as fits
cross join
    jsonb_to_recordset(fits.findings -> 'effects') as effects (
        covariate text, is_class boolean, value float8, factor float8
    )
