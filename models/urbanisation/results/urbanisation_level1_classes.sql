{{ config(materialized='view') }}

select
    year,
    level1_code as code,
    {{ ecumene_degree_name('level1_code') }} as class,
    sum(cells)::integer as cells,
    sum(people) as people,
    sum(people_pct) as people_pct
from {{ ref('int_urbanisation_counts') }}
group by year, level1_code
