{{ config(materialized='view') }}

with backtests as (
    select
        *,
        {{ ecumene_figure_of_merit('hits', '(new_cells - hits)', '(new_cells - hits)') }} as figure_of_merit
    from {{ ref('growth_backtests') }}
),

probabilities as (
    select
        year,
        sum(cells * brier) / sum(cells) as brier
    from {{ ref('growth_reliability') }}
    group by year
)

select
    'growth' as workflow,
    accuracy.model,
    accuracy.year,
    accuracy.reference as scope,
    accuracy.zone_id,
    scores.*
from {{ ref('growth_scores') }} as accuracy
{{ ecumene_as_metrics(
    higher=['figure_of_merit', 'hits', 'recall', 'precision', 'f1'],
    lower=['misses', 'false_alarms', 'quantity_error', 'allocation_error'],
) }}

union all

select
    'growth' as workflow,
    'backtest of ' || backtests.recipe as model,
    backtests.to_year as year,
    'training years' as scope,
    null as zone_id,
    scores.*
from backtests
{{ ecumene_as_metrics(higher=['figure_of_merit']) }}

union all

select
    'growth' as workflow,
    'forecast' as model,
    probabilities.year,
    'observed' as scope,
    null as zone_id,
    scores.*
from probabilities
{{ ecumene_as_metrics(lower=['brier']) }}

union all

select
    'growth' as workflow,
    'forecast' as model,
    demand.year,
    'observed' as scope,
    demand.zone_id,
    scores.*
from {{ ref('growth_demand_accuracy') }} as demand
{{ ecumene_as_metrics(higher=['coverage_pct']) }}
