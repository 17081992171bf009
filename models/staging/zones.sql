{{ config(materialized='view', indexes=[{'columns': ['level', 'zone_id']}]) }}

select
    level,
    zone_id,
    label,
    geom
from {{ source('raw', 'zones') }}
