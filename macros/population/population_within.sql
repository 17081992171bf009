{% macro ecumene_result_functions() %}
    {{ ecumene_polygon_in_cells_functions() }}
    {{ ecumene_polygon_cover_functions() }}
    {{ ecumene_extract_runs_functions('ecumene_') }}

    -- The people of one tile within a piece of it. Where `land` is given, they live only on that.
    create or replace function ecumene_tile_people(tile raster, box box2d, piece geometry, land geometry)
    returns float8 language plpgsql immutable parallel safe set search_path from current as $$
    declare
        size integer := st_xmax(box) - st_xmin(box);
        corner bigint := st_ymin(box) * size + st_xmin(box);
        wkb bytea := st_asbinary(tile);
        cover record;
    begin
        if land is not null then
            land := st_collectionextract(st_intersection(land, st_expand(piece, 1)), 3);
            piece := st_intersection(piece, land);
        end if;
        select
            array_agg(cell + 1) filter (where inside.whole_to > x) as starts,
            array_agg(inside.whole_to - x) filter (where inside.whole_to > x) as lengths,
            array_agg(cell) filter (where inside.share > 1e-10) as edges,
            array_agg(inside.share / coalesce(ashore.share, 1)) filter (where inside.share > 1e-10) as shares
        into cover
        from ecumene_outline_cells(st_collectionextract(piece, 3)) as inside
        left join ecumene_outline_cells(land) as ashore using (y, x),
            lateral (values ((y::bigint * size + x - corner)::integer)) as cells (cell);
        return coalesce((ecumene_run_stats(wkb, cover.starts, cover.lengths)).sum, 0) + coalesce((
            select sum(people * share) from (
                select
                    unnest(st_dumpvalues(ecumene_extract_runs(wkb, cover.edges, null), 1, false)) as people,
                    unnest(cover.shares) as share
            ) as edges
        ), 0);
    end
    $$;

    create or replace function population_within(geom geometry, method text = null, year integer = null)
    returns float8 language plpgsql stable parallel safe
    set search_path from current set plan_cache_mode = force_generic_plan as $$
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
            select coalesce(sum(case when st_covers(shape, box) then totals.people else ecumene_tile_people(
                case when group_name is null then (
                    select rast from maps
                    where (maps.map, maps.year, maps.tile_x, maps.tile_y) = (chosen.method, year, x, y)
                ) else (
                    select rast from group_maps as groups
                    where (groups.method, groups.year, groups.group_name, groups.tile_x, groups.tile_y)
                        = (chosen.method, year, group_name, x, y)
                ) end,
                box,
                st_intersection(shape, box),
                (select outline from population_land as land where (land.tile_x, land.tile_y) = (x, y))
            ) end), 0)
            from population_tile_totals as totals,
                lateral (values (totals.tile_x, totals.tile_y)) as tile (x, y),
                st_makeenvelope(x * size, y * size, (x + 1) * size, (y + 1) * size) as box
            where
                (totals.method, totals.year) = (chosen.method, year)
                and totals.group_name is not distinct from group_name
                and x between floor(st_xmin(shape) / size)::bigint and floor(st_xmax(shape) / size)::bigint
                and y between floor(st_ymin(shape) / size)::bigint and floor(st_ymax(shape) / size)::bigint
                and totals.people > 0 and st_intersects(shape, box)
        ) end;
    end
    $$;

    comment on function population_within is
        'People in a polygon, by exact cover of cells. By default the default method and last census year. '
        'A group is asked for as method:group, or as :group for the default method.';
{% endmacro %}
