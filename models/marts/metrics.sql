{{ config(materialized='view', meta={'published_as': 'view'}) }}

select * from {{ ref('scores') }}
