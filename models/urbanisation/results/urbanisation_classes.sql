{{ config(materialized='view') }}

select
    year,
    code,
    names.class,
    case when count(*) = 1 then min(level1_code) end as level1_code,
    sum(cells)::integer as cells,
    sum(people) as people,
    sum(people_pct) as people_pct
from {{ ref('int_urbanisation_counts') }}
inner join {{ ref('stg_urbanisation_classes') }} as names using (code)
group by year, code, names.class
