{{ config(materialized='view') }}

with names (code, class) as (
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
    year,
    code,
    names.class,
    case when count(*) = 1 then min(level1_code) end as level1_code,
    sum(cells)::integer as cells,
    sum(people) as people,
    sum(people_pct) as people_pct
from {{ ref('urbanisation_counts') }}
inner join names using (code)
group by year, code, names.class
