{{ config(indexes=[{'columns': ['level', 'zone_id']}]) }}

select
    layer,
    year,
    level,
    zone_id,
    class,
    {{ ecumene_zonal_classes('layer, year, level, zone_id', 'people_method is not null') }}
from {{ ref('int_zonal_work') }}
cross join lateral zonal_tile_classes(rast, fill, area_tile, even_area, people_tile, is_method, levels, tile_x, tile_y)
where has_classes
group by layer, year, level, zone_id, class, people_method
