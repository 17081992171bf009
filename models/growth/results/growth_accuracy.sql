{{ config(materialized='view') }}

select
    model,
    year,
    hits,
    misses,
    false_alarms,
    figure_of_merit,
    quantity_error,
    allocation_error,
    recall,
    precision,
    f1,
    reverted_cells,
    hindsight
from {{ ref('growth_scores') }}
where reference = 'observed' and zone_id is null
