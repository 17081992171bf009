{{ config(materialized='view', indexes=[{'columns': ['level', 'zone_id']}]) }}

select
    level,
    zone_id,
    label,
    geom
from {{ ref('stg_zones') }}
