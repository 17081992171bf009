{{ config(materialized='view') }}

-- People beyond the source zones are on no map, so they would count against every method, and
-- most against the best. Up to a twentieth of a zone is taken for two drawings of one border.
select
    level,
    zones.zone_id,
    zones.label,
    100 * zones.beyond_source as outside_pct
from {{ ref('stg_zones') }} as zones
inner join {{ ref('stg_validation_levels') }} using (level)
where zones.beyond_source > 0.05
