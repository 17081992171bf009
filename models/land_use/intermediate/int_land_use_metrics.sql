{{ config(materialized='view') }}

with scored as (
    select
        model,
        year,
        zone_id,
        degree,
        scores.*
    from {{ ref('land_use_area_accuracy') }}
    {{ ecumene_as_metrics(higher=['wpa', 'wua', 'wmp', 'wdoc']) }}

    union all

    select
        model,
        year,
        zone_id,
        degree,
        scores.*
    from {{ ref('land_use_pixels') }}
    {{ ecumene_as_metrics(
        higher=['pa', 'ua', 'persistence_pct', 'mp', 'figure_of_merit', 'doc'], signed=['mbe']
    ) }}
)

select
    'land_use' as workflow,
    model,
    year,
    coalesce(degree, settings.level) as scope,
    zone_id,
    metric,
    value,
    higher_is_better
from scored
cross join {{ ref('stg_land_use_plan') }} as settings

union all

select
    'land_use' as workflow,
    classes.model,
    classes.year,
    classes.change || ' of ' || classes.class_name as scope,
    null as zone_id,
    scores.*
from (
    select
        *,
        figure_of_merit as class_figure_of_merit
    from {{ ref('land_use_class_accuracy') }}
) as classes
{{ ecumene_as_metrics(higher=['class_figure_of_merit']) }}
