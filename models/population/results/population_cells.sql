{{ config(materialized='view', meta={'published_as': 'view'}) }}

{% set inhabited %}
    (
        select
            cell.population,
            (
                (methods.position::bigint * cardinality(methods.years) + array_position(methods.years, maps.year))
                * grids.height + maps.tile_y * grids.tile_size + (cell.n - 1) / grids.tile_size
            ) * grids.width + maps.tile_x * grids.tile_size + mod(cell.n - 1, grids.tile_size) as cell_id,
            grids.west + grids.cell_width
            * (maps.tile_x * grids.tile_size + mod(cell.n - 1, grids.tile_size) + 0.5::float8) as x,
            grids.north - grids.cell_height
            * (maps.tile_y * grids.tile_size + (cell.n - 1) / grids.tile_size + 0.5::float8) as y
        from unnest(st_dumpvalues(maps.rast, 1)) with ordinality as cell (population, n)
        where cell.population > 0
    )
{% endset %}

select
    methods.method,
    maps.year,
    cells.population,
    st_transform(
        st_point(
            cells.x - case when grids.is_geographic then 360 * round(cells.x / 360) else 0 end,
            cells.y,
            grids.srid
        ),
        4326
    )::geometry (point, 4326) as geom,
    maps.tile_geom,
    cells.cell_id
from {{ ref('maps') }} as maps
inner join {{ ref('population_methods') }} as methods on maps.map = methods.method
inner join {{ ref('grids') }} as grids on maps.grid_id = grids.grid_id
cross join lateral {{ inhabited }} as cells
where grids.srid <> 0

union all

-- A CRS without an SRID is parsed anew for each transform, so a tile's cells go together.
select
    methods.method,
    maps.year,
    tile.people[points.path[1]] as population,
    points.geom::geometry (point, 4326) as geom,
    maps.tile_geom,
    tile.ids[points.path[1]] as cell_id
from {{ ref('maps') }} as maps
inner join {{ ref('population_methods') }} as methods on maps.map = methods.method
inner join {{ ref('grids') }} as grids on maps.grid_id = grids.grid_id
cross join
    lateral (
        select
            array_agg(cells.population) as people,
            array_agg(cells.cell_id) as ids,
            st_collect(st_point(cells.x, cells.y)) as centres
        from {{ inhabited }} as cells
    ) as tile
cross join lateral st_dump(st_transform(tile.centres, grids.wkt, 4326)) as points
where grids.srid = 0
