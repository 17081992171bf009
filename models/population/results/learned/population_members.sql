{{ config(materialized='view') }}

select
    fits.method,
    fits.year,
    members.*
from {{ ref('int_learned_fits') }} as fits
cross join
    jsonb_to_recordset(fits.findings -> 'members') as members (member text, share float8, rehearsal_mae_pct float8)
