{# Created beside the published results, on which alone they rest. #}
{% macro result_functions() %}
    -- A polygon in the study grid's cell coordinates: cells from its north-west corner.
    create or replace function ecumene_in_cells(shape geometry) returns geometry
    language plpgsql stable strict parallel safe set search_path from current as $$
    declare
        grid grids := (select grids from grids where grid_id = 'study');
        is_lonlat boolean := (
            select proj4text like '%+proj=longlat%' from spatial_ref_sys where srid = st_srid(shape)
        );
    begin
        if is_lonlat is null then
            raise invalid_parameter_value using
                message = format('population_within needs a known SRID, and got %s', st_srid(shape)),
                hint = 'Use st_setsrid(geom, 4326) for longitudes and latitudes.';
        end if;
        shape := st_collectionextract(st_force2d(shape), 3);
        if not st_isvalid(shape, 0) then
            shape := st_collectionextract(st_makevalid(shape, 'method=structure'), 3);
        end if;
        if st_srid(shape) <> grid.srid then
            -- Long sides bend in another CRS, and far-off land may have no place in it at all.
            shape := st_segmentize(shape, case when is_lonlat then 0.02 else 2000 end);
            shape := st_intersection(st_transform(shape, 4326), st_expand(grid.geom, 0.1));
            shape := st_makevalid(case
                when grid.srid = 0 then st_transform(shape, grid.wkt)
                else st_transform(shape, grid.srid)
            end);
        end if;
        if grid.is_geographic and grid.west + grid.width * grid.cell_width > 180 then
            shape := st_union(shape, st_translate(shape, 360, 0));
        end if;
        return st_transscale(
            st_setsrid(st_collectionextract(shape, 3), 0),
            -grid.west, -grid.north, 1 / grid.cell_width, -1 / grid.cell_height
        );
    end
    $$;

    -- The people of one tile within a piece of it. Where `land` is given, they live only on that.
    create or replace function ecumene_tile_people(tile raster, box box2d, piece geometry, land geometry)
    returns float8 language plpgsql immutable parallel safe set search_path from current as $$
    declare
        west integer := st_xmin(box);
        north integer := st_ymin(box);
        people float8[];
    begin
        if st_area(piece) = st_area(box) then
            return (st_summarystats(tile)).sum;
        end if;
        people := st_dumpvalues(tile, 1, false);
        piece := st_collectionextract(coalesce(st_intersection(piece, land), piece), 3);
        return (
            with strips as materialized (
                select y, st_intersection(piece, strip) as inside, st_intersection(land, strip) as ashore
                from generate_series(floor(st_ymin(piece))::integer, ceil(st_ymax(piece))::integer - 1) as y,
                    st_makeenvelope(st_xmin(piece) - 1, y, st_xmax(piece) + 1, y + 1) as strip
            )
            select sum(
                people[y - north + 1][x - west + 1] * st_area(st_clipbybox2d(inside, cell))
                / nullif(coalesce(st_area(st_clipbybox2d(ashore, cell)), 1), 0)
            )
            from strips,
                generate_series(floor(st_xmin(inside))::integer, ceil(st_xmax(inside))::integer - 1) as x,
                lateral (select st_makeenvelope(x, y, x + 1, y + 1) as cell) as cells
            where people[y - north + 1][x - west + 1] > 0
        );
    end
    $$;

    create or replace function population_within(geom geometry, method text = null, year integer = null)
    returns float8 language plpgsql stable parallel safe set search_path from current as $$
    #variable_conflict use_variable
    declare
        chosen population_methods;
        shape geometry := ecumene_in_cells(geom);
        size integer := (select tile_size from grids where grid_id = 'study');
    begin
        select * into chosen from population_methods as methods
        where coalesce(methods.method = method, methods.is_default);
        if not found then
            raise invalid_parameter_value using
                message = format('there is no population method %s', method),
                hint = 'The table population_methods lists them.';
        end if;
        year := coalesce(year, chosen.latest_year);
        if year <> all(chosen.years) then
            raise invalid_parameter_value using
                message = format('%s has no map for %s; its years are %s', chosen.method, year, chosen.years);
        end if;
        if st_dimension(geom) < 2 and not st_isempty(geom) then
            raise invalid_parameter_value using
                message = 'population_within needs a polygon',
                hint = 'For 5 km around a point, use st_buffer(geom::geography, 5000)::geometry.';
        end if;
        return case when geom is not null then (
            select coalesce(sum(
                ecumene_tile_people(maps.rast, box, st_intersection(shape, box), land.outline)
            ), 0)
            from maps
            left join population_land as land using (tile_x, tile_y),
                st_makeenvelope(tile_x * size, tile_y * size, (tile_x + 1) * size, (tile_y + 1) * size) as box
            where
                maps.map = chosen.method and maps.year = year
                and tile_x between floor(st_xmin(shape) / size)::bigint and floor(st_xmax(shape) / size)::bigint
                and tile_y between floor(st_ymin(shape) / size)::bigint and floor(st_ymax(shape) / size)::bigint
                and st_intersects(shape, box)
        ) end;
    end
    $$;

    comment on function population_within is
        'People in a polygon, by exact cover of cells. By default the best method and latest year.';
{% endmacro %}
