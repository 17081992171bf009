with outcomes as (
    select
        counts.model,
        counts.year,
        classes.class,
        classes.class_name,
        changes.change,
        counts.cells,
        -- A cell can lose only the class that it had, and gain only another.
        could_change and (counts.observed = classes.class) <> changes.is_loss as is_seen,
        could_change and (counts.simulated = classes.class) <> changes.is_loss as is_made
    from {{ ref('int_land_use_class_counts') }} as counts
    cross join {{ ref('land_use_classes') }} as classes
    cross join (values ('gain', false), ('loss', true)) as changes (change, is_loss)
    cross join lateral (select (counts.initial = classes.class) = changes.is_loss) as start (could_change)
),

counted as (
    select
        model,
        year,
        class,
        class_name,
        change,
        sum(cells * (is_seen and is_made)::integer)::bigint as hits,
        sum(cells * (is_seen and not is_made)::integer)::bigint as misses,
        sum(cells * (is_made and not is_seen)::integer)::bigint as false_alarms
    from outcomes
    group by model, year, class, class_name, change
)

select
    *,
    {{ ecumene_figure_of_merit('hits', 'misses', 'false_alarms') }} as figure_of_merit
from counted
