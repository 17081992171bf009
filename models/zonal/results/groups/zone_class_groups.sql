{{ config(indexes=[{'columns': ['level', 'zone_id']}]) }}

-- depends_on: {{ ref('int_class_sources') }}

with pieces as (
    select
        layer,
        year,
        people_method,
        people_year,
        class_people_by_source(rast, fill, weights, on_grid, levels, people_year, tile_x, tile_y) as piece
    from {{ ref('int_zonal_work') }}
    where has_classes and by_people
),

by_source as (
    select
        layer,
        year,
        people_method,
        people_year,
        (piece).level as level,
        (piece).zone_id as zone_id,
        (piece).class as class,
        (piece).source_id as source_id,
        greatest(sum((piece).people::numeric), 0) as people,
        -- Numbers sort far faster than names, once there is a row for each group.
        dense_rank() over (order by layer, year, (piece).level, (piece).zone_id, (piece).class) as place
    from pieces
    group by 1, 2, 3, 4, 5, 6, 7, 8
),

-- On a layer's own cells a few people may lie in no source zone, so each group is taken as a share.
shares as (
    select
        by_source.place,
        ledger.group_name,
        (sum(by_source.people * ledger.share::numeric) / nullif(sum(by_source.people), 0))::float8 as share
    from by_source
    inner join {{ ref('group_ledger') }} as ledger
        on
            (by_source.people_method, by_source.people_year, by_source.source_id)
            = (ledger.method, ledger.year, ledger.zone_id)
    group by 1, 2
),

places as (
    select distinct
        place,
        layer,
        coalesce(year, 0) as year_key,
        level,
        zone_id,
        class
    from by_source
),

classes as (
    select
        *,
        coalesce(year, 0) as year_key
    from {{ ref('zone_classes') }}
    cross join (select distinct group_name from {{ ref('group_ledger') }}) as names
)

select
    layer,
    classes.year,
    level,
    zone_id,
    class,
    group_name,
    case when classes.people = 0 then 0 else classes.people * shares.share end as people
from classes
left join places using (layer, year_key, level, zone_id, class)
left join shares using (place, group_name)
