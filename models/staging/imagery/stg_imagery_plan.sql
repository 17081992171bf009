select
    grid_id,
    year,
    bands,
    band_layers,
    exclude_layers,
    rival_layers,
    patch,
    seed,
    trains,
    has_test_area,
    as_of,
    coarse_rows,
    coarse_cols
from {{ source('ecumene', 'plan_imagery_plan') }}
