{{ config(materialized='view') }}

with scores as (
    select
        map,
        resolution,
        zone_id,
        scores.*
    from {{ ref('map_accuracy') }}
    {{ ecumene_as_metrics(
        higher=['r2', 'wdoc'], lower=['gofr', 'gofr_normalised', 'rmse', 'rank'], signed=['bias']
    ) }}

    union all

    select
        map,
        resolution,
        null as zone_id,
        scores.*
    from {{ ref('map_summary') }}
    {{ ecumene_as_metrics(signed=['total', 'max_density', 'empty_pct', 'urban_pct', 'pareto_number']) }}

    union all

    select
        map,
        'native' as resolution,
        zone_id,
        scores.*
    from {{ ref('map_risk') }}
    {{ ecumene_as_metrics(signed=['mean_risk']) }}
)

select
    'compare' as workflow,
    scores.map as model,
    maps.year,
    scores.resolution as scope,
    scores.zone_id,
    scores.metric,
    scores.value,
    scores.higher_is_better
from scores
inner join {{ ref('compared_maps') }} as maps on scores.map = maps.map
