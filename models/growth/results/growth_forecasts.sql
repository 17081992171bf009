{{ config(materialized='view') }}

select * from {{ ref('int_growth_series') }}
where series <> 'built_share'  -- which is `ratio` in another form
