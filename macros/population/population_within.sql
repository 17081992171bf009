{# Created beside the published results, on which alone they rest. #}
{% macro result_functions() %}
    create or replace function ecumene_valid(shape geometry) returns geometry
    language sql immutable strict parallel safe set search_path from current as $$
        select case
            when st_isvalid(shape, 0) then shape
            else st_collectionextract(st_makevalid(shape, 'method=structure'), 3)
        end
    $$;

    -- Polygons in longitude and latitude, made valid and cut at the 180th meridian. An edge of over
    -- 270° goes the short way, as in a circle on the meridian, unless its polygon spans the world.
    create or replace function ecumene_cut_at_seam(shape geometry) returns geometry
    language plpgsql immutable strict parallel safe set search_path from current as $$
    declare
        world geometry := st_makeenvelope(-180, -90, 180, 90, st_srid(shape));
    begin
        if st_isempty(shape) or shape @ world and st_xmax(shape) - st_xmin(shape) <= 270 then
            return ecumene_valid(shape);
        end if;
        return (
            select st_collectionextract(st_union(st_intersection(st_translate(whole, turn, 0), world)), 3)
            from st_dump(shape) as parts,
                ecumene_valid(case
                    when st_ymax(parts.geom) - st_ymin(parts.geom) < 90 and exists (
                        select from st_dumpsegments(parts.geom) as edges
                        where st_xmax(edges.geom) - st_xmin(edges.geom) between 270 and 360 - 1e-7
                    ) then st_shiftlongitude(parts.geom)
                    else parts.geom
                end) as whole,
                generate_series(-360, 360, 360) as turn
        );
    end
    $$;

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
        shape := case when is_lonlat then ecumene_cut_at_seam(shape) else ecumene_valid(shape) end;
        if st_srid(shape) <> grid.srid then
            -- Long sides bend in another CRS, and far-off land may have no place in it at all.
            shape := st_segmentize(shape, case when is_lonlat then 1 else 2000 end);
            shape := st_intersection(
                ecumene_cut_at_seam(st_transform(shape, 4326)),
                ecumene_cut_at_seam(st_expand(grid.geom, 0.1))
            );
            shape := st_segmentize(st_collectionextract(shape, 3), 0.02);
            shape := case
                when grid.srid = 0 then st_transform(shape, grid.wkt)
                else st_transform(shape, grid.srid)
            end;
            shape := case when grid.is_geographic then ecumene_cut_at_seam(shape) else ecumene_valid(shape) end;
        end if;
        if grid.is_geographic and grid.west + grid.width * grid.cell_width > 180 then
            shape := st_union(shape, st_translate(shape, 360, 0));
        end if;
        if grid.is_geographic and grid.west < -180 then
            shape := st_union(shape, st_translate(shape, -360, 0));
        end if;
        return st_transscale(
            st_setsrid(shape, 0), -grid.west, -grid.north, 1 / grid.cell_width, -1 / grid.cell_height
        );
    end
    $$;

    -- The cells that a polygon's outline passes through, each with its covered share, and the last
    -- of the wholly covered cells that follow it in its row. The outline is cut at every grid line,
    -- and by Green's theorem each piece then adds its rise to all that lies west of it.
    create or replace function ecumene_outline_cells(shape geometry)
    returns table (y integer, x integer, share float8, whole_to integer)
    language sql immutable strict parallel safe set search_path from current as $$
        with sides as materialized (
            select
                row_number() over () as side,
                st_x(st_startpoint(geom)) as x0, st_x(st_endpoint(geom)) as x1,
                st_y(st_startpoint(geom)) as y0, st_y(st_endpoint(geom)) as y1
            from st_dumpsegments(st_forcepolygonccw(shape))
        ),
        cuts as (
            select sides.*, t, lead(t) over (partition by side order by t) as next
            from sides, lateral (
                values (0::float8), (1)
                union all
                select (generate_series(floor(least(x0, x1))::integer + 1, ceil(greatest(x0, x1))::integer - 1) - x0) / (x1 - x0)
                union all
                select (generate_series(floor(least(y0, y1))::integer + 1, ceil(greatest(y0, y1))::integer - 1) - y0) / (y1 - y0)
            ) as crossings (t)
        ),
        pieces as (
            select
                x0 + (x1 - x0) * (t + next) / 2 as x,
                y0 + (y1 - y0) * (t + next) / 2 as y,
                (y1 - y0) * (next - t) as rise
            from cuts
            where next > t
        ),
        cells as (
            select floor(y)::integer as y, floor(x)::integer as x, sum(rise) as rise, sum(rise * (x - floor(x))) as own
            from pieces
            group by 1, 2
        )
        select
            y, x,
            own - rise + sum(rise) over eastward,
            case when sum(rise) over eastward - rise > 0.5 then lag(x) over eastward - 1 end
        from cells
        window eastward as (partition by y order by x desc)
    $$;

    -- The people of one tile within a piece of it. Where `land` is given, they live only on that.
    create or replace function ecumene_tile_people(tile raster, box box2d, piece geometry, land geometry)
    returns float8 language plpgsql immutable parallel safe set search_path from current as $$
    declare
        west integer := st_xmin(box) - 1;
        north integer := st_ymin(box) - 1;
        people float8[];
    begin
        if st_area(piece) = st_area(box) then
            return (st_summarystats(tile)).sum;
        end if;
        people := st_dumpvalues(tile, 1, false);
        land := st_collectionextract(st_intersection(land, st_expand(piece, 1)), 3);
        piece := st_collectionextract(coalesce(st_intersection(piece, land), piece), 3);
        return (
            select sum(
                case
                    when inside.share > 1e-10
                        then people[y - north][x - west] * inside.share / coalesce(ashore.share, 1)
                    else 0
                end + (
                    select coalesce(sum(whole), 0)
                    from (select unnest(people[y - north:y - north][x + 1 - west:inside.whole_to - west])) as run (whole)
                )
            )
            from ecumene_outline_cells(piece) as inside
            left join ecumene_outline_cells(land) as ashore using (y, x)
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
