with cells as (
    select
        year,
        unnest(cell_values(rast)) as code,
        unnest(cell_values(people)) as people
    from {{ ref('urbanisation_tiles') }}
),

totals as (
    select
        year,
        code::integer,
        count(*)::integer as cells,
        sum(people) as people
    from cells
    where code <> 'NaN'
    group by year, code
),

names (code, class) as (
    values
    (30, 'urban centre'),
    (23, 'dense urban cluster'),
    (22, 'semi-dense urban cluster'),
    (21, 'suburban'),
    (13, 'rural cluster'),
    (12, 'low density rural'),
    (11, 'very low density rural'),
    (10, 'water')
)

select
    totals.year,
    totals.code,
    names.class,
    totals.code / 10 as level1_code,
    totals.cells,
    totals.people,
    100 * totals.people / nullif(sum(totals.people) over (partition by totals.year), 0)
        as people_pct
from totals
inner join names on totals.code = names.code
