with cells as (
    select
        year,
        unnest(cell_values(rast)) as code,
        unnest(cell_values(level1)) as level1_code,
        unnest(cell_values(people)) as people
    from {{ ref('int_urbanisation_tiles') }}
)

select
    year,
    code::integer,
    level1_code::integer,
    count(*)::integer as cells,
    sum(people) as people,
    100 * sum(people) / nullif(sum(sum(people)) over (partition by year), 0) as people_pct
from cells
where code <> 'NaN'
group by year, code, level1_code
