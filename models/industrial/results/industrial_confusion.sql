with classes (class, is_class_industrial) as (
    values ('industrial', true), ('non_industrial', false)
),

counts as (
    select
        design,
        area,
        is_industrial,
        is_called_industrial,
        count(*) as cells
    from {{ ref('int_industrial_tested_cells') }}
    group by design, area, is_industrial, is_called_industrial
)

select
    counts.design,
    counts.area,
    labelled.class as reference,
    called.class as predicted,
    coalesce(sum(counts.cells) filter (
        where
        counts.is_industrial = labelled.is_class_industrial
        and counts.is_called_industrial = called.is_class_industrial
    ), 0)::integer as cells
from counts
cross join classes as labelled
cross join classes as called
group by counts.design, labelled.class, called.class, rollup (counts.area)
-- A study without areas has only the rows of the whole.
having counts.area is not null or grouping(counts.area) = 1
