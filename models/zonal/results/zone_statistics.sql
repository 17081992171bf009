{{ config(indexes=[{'columns': ['level', 'zone_id']}]) }}

with statistics as (
    select
        layer,
        year,
        level,
        zone_id,
        {{ ecumene_zonal_statistics('sum(extent)') }}
    from ({{ ecumene_zonal_tile_rows('sums') }}) as pieces
    group by layer, year, level, zone_id
)

select
    layers.layer,
    layers.year,
    zones.level,
    zones.zone_id,
    statistics.sum,
    statistics.mean,
    statistics.min,
    statistics.max,
    statistics.stddev,
    coalesce(statistics.known_pct, 0) * coalesce(overhangs.share_on_grid, 1) as known_pct,
    statistics.people_mean
from {{ ref('stg_zones') }} as zones
inner join {{ ref('stg_zonal_levels') }} using (level)
left join {{ ref('stg_zonal_overhangs') }} as overhangs using (level, zone_id)
cross join {{ ref('zonal_layers') }} as layers
left join statistics
    on
        (layers.layer, zones.level, zones.zone_id) = (statistics.layer, statistics.level, statistics.zone_id)
        and layers.year is not distinct from statistics.year
where not layers.has_classes
