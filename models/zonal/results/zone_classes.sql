{{ config(indexes=[{'columns': ['level', 'zone_id']}]) }}

select
    layer,
    year,
    level,
    zone_id,
    class,
    {{ ecumene_zonal_classes('layer, year, level, zone_id', 'people_method is not null') }}
from ({{ ecumene_zonal_tile_rows('classes') }}) as pieces
group by layer, year, level, zone_id, class, people_method
