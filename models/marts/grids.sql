select
    *,
    unbroken_outline(
        st_makeenvelope(west, north - height * cell_height, west + width * cell_width, north),
        srid,
        wkt
    )::geometry (polygon, 4326) as geom
from {{ ref('stg_grids') }}
