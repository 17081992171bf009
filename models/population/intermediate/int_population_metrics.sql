{{ config(materialized='view') }}

select
    'population' as workflow,
    accuracy.method as model,
    accuracy.year,
    accuracy.level as scope,
    null as zone_id,
    scores.*
from {{ ref('population_accuracy') }} as accuracy
{{ ecumene_as_metrics(higher=['r2'], lower=['mae', 'mae_pct', 'rmse', 'rank'], signed=['bias']) }}

union all

select
    'population' as workflow,
    zones.method as model,
    zones.year,
    zones.level as scope,
    zones.zone_id,
    scores.*
from {{ ref('int_validation_zones') }} as zones
{{ ecumene_as_metrics(signed=['relative_error_pct']) }}

union all

select
    'population' as workflow,
    models.method as model,
    models.year,
    'training' as scope,
    null as zone_id,
    scores.*
from {{ ref('population_models') }} as models
{{ ecumene_as_metrics(higher=['out_of_bag_r2'], lower=['out_of_bag_rmse', 'rehearsal_mae_pct']) }}

union all

select
    'population' as workflow,
    coverage.method as model,
    coverage.year,
    coverage.level as scope,
    null as zone_id,
    scores.*
from {{ ref('population_interval_coverage') }} as coverage
{{ ecumene_as_metrics(lower=['interval_score_pct'], signed=['coverage_pct', 'width_pct']) }}
