{% macro ecumene_result_functions() %}
    {{ ecumene_polygon_in_cells_functions() }}
    {{ ecumene_polygon_cover_functions() }}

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
        -- A method's name holds no colon, though a group's may.
        group_name text := substring(method from ':(.*)');
    begin
        method := case when not starts_with(method, ':') then split_part(method, ':', 1) end;
        select * into chosen from population_methods as methods
        where coalesce(methods.method = method, methods.is_default);
        if not found then
            raise invalid_parameter_value using
                message = format('there is no population method %s', method),
                hint = 'The table population_methods lists them. Ask for a group as method:group.';
        end if;
        if group_name is not null then
            perform from group_ledger as ledger where ledger.group_name = group_name limit 1;
            if not found then
                raise invalid_parameter_value using
                    message = format('there is no group %s', group_name),
                    hint = 'The table group_ledger lists them.';
            end if;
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
                ecumene_tile_people(tiles.rast, box, st_intersection(shape, box), land.outline)
            ), 0)
            from (
                select tile_x, tile_y, rast from maps
                where group_name is null and maps.map = chosen.method and maps.year = year
                union all
                select tile_x, tile_y, rast from group_maps as groups
                where group_name is not null
                    and (groups.method, groups.year, groups.group_name) = (chosen.method, year, group_name)
            ) as tiles
            left join population_land as land using (tile_x, tile_y),
                st_makeenvelope(tile_x * size, tile_y * size, (tile_x + 1) * size, (tile_y + 1) * size) as box
            where
                tile_x between floor(st_xmin(shape) / size)::bigint and floor(st_xmax(shape) / size)::bigint
                and tile_y between floor(st_ymin(shape) / size)::bigint and floor(st_ymax(shape) / size)::bigint
                and st_intersects(shape, box)
        ) end;
    end
    $$;

    comment on function population_within is
        'People in a polygon, by exact cover of cells. By default the default method and last census year. '
        'A group is asked for as method:group, or as :group for the default method.';
{% endmacro %}
