{{ config(materialized='view') }}

select
    fits.method,
    fits.year,
    tried.*,
    (rank() over (partition by fits.method, fits.year order by tried.importance desc))::integer
        as rank
from {{ ref('int_learned_fits') }} as fits
cross join
    jsonb_to_recordset(fits.findings -> 'importances') as tried (
        covariate text, layer text, radius float8, importance float8, is_selected boolean
    )
