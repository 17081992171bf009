{{ config(materialized='view', meta={'published_as': 'view'}) }}

select
    estimates.*,
    zones.label,
    zones.geom
from {{ ref('zone_estimates') }} as estimates
inner join {{ ref('zones') }} as zones
    on estimates.level = zones.level and estimates.zone_id = zones.zone_id
