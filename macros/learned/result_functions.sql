{% macro ecumene_learned_result_functions() %}
    -- The patches of one tile within a piece of it: their people on the map, and their share of
    -- their source zone's mass. Where `land` is given, people live only on that.
    create or replace function ecumene_patches_within(
        tile population_draw_patches, map raster, box box2d, piece geometry, land geometry
    ) returns table (zone_id text, people float8, share float8, start float8, length float8)
    language plpgsql stable parallel safe set search_path from current as $$
    #variable_conflict use_column
    declare
        west integer := st_xmin(box);
        north integer := st_ymin(box);
        side integer := st_xmax(box) - west;
        zone_ids text[] := tile.zone_ids;
        patch_of bytea := tile.cells || '';  -- unpacked once
        held float8[];
    begin
        if st_area(piece) = st_area(box) then
            return query
            select zone_ids[source], people, length, start, length
            from unnest(tile.sources, tile.people, tile.starts, tile.lengths) as x (source, people, start, length);
            return;
        end if;
        held := st_dumpvalues(map, 1, false);
        land := st_collectionextract(st_intersection(land, st_expand(piece, 1)), 3);
        piece := st_collectionextract(coalesce(st_intersection(piece, land), piece), 3);
        return query
        with cells as (
            select y - north as y, along - west as x,
                case when along = x then inside.share / coalesce(ashore.share, 1) else 1 end as cover
            from ecumene_outline_cells(piece) as inside
            left join ecumene_outline_cells(land) as ashore using (y, x),
                generate_series(x + (inside.share <= 1e-10)::integer, greatest(inside.whole_to, x)) as along
        ),
        covered as (
            select 1 + get_byte(patch_of, byte) + 256 * get_byte(patch_of, byte + 1) as patch,
                coalesce(sum(cover * held[y + 1][x + 1]), 0) as people, sum(cover) as cells
            from cells, lateral (select 2 * (y * side + x) as byte) as place
            where x between 0 and side - 1 and y between 0 and side - 1
            group by 1
        )
        select zone_ids[source], covered.people, (covered.people + cells * zones.floor) / zones.mass, start, length
        from covered
        inner join unnest(tile.sources, tile.starts, tile.lengths)
            with ordinality as x (source, start, length, patch) using (patch)
        left join population_draw_zones as zones
            on (zones.method, zones.year, zones.zone_id) = (tile.method, tile.year, zone_ids[source]);
    end
    $$;

    create or replace function population_draws(
        geom geometry, method text = null, year integer = null, group_name text = null,
        out estimate float8, out draws float8[]
    ) language plpgsql stable parallel safe set search_path from current as $$
    #variable_conflict use_column
    declare
        chosen population_methods;
        shape geometry := ecumene_in_cells(geom);
        side integer := (select tile_size from grids where grid_id = 'study');
        of_method text := method;
        of_year integer := year;
        of_group text := group_name;
        knots integer;
        total integer;
    begin
        -- This refuses an unknown method or year, and a shape that is no polygon.
        perform population_within(case when st_dimension(geom) < 2 then geom end, method, year);
        select * into chosen from population_methods where coalesce(method = of_method, is_default);
        of_year := coalesce(of_year, chosen.latest_year);
        select knot, cardinality(shares) into knots, total from population_draw_curves
        where (method, year) = (chosen.method, of_year) order by knot desc limit 1;
        if not found then
            raise invalid_parameter_value using
                message = format('%s has no intervals for %s', chosen.method, of_year),
                hint = 'Only learned methods have them, and only in census years.';
        end if;
        if of_group <> all(select group_name from group_ledger) and of_group is not null then
            raise invalid_parameter_value using
                message = format('there is no group %s', of_group), hint = 'The table group_ledger lists them.';
        end if;
        if geom is null then
            return;
        end if;

        with ratios as (
            select zone_id, groups.census / nullif(totals.census, 0) as ratio
            from group_ledger as groups
            inner join population_ledger as totals using (method, year, zone_id)
            where (method, year, group_name) = (chosen.method, of_year, of_group)
        ),
        patches as materialized (
            select patch.*, coalesce(ratio, (of_group is null)::integer) as ratio,
                zones.people as zone_people, zones.size, zones.turn
            from population_draw_patches as tile
            left join maps
                on (maps.map, maps.year, maps.tile_x, maps.tile_y) = (tile.method, tile.year, tile.tile_x, tile.tile_y)
            left join population_land as land on (land.tile_x, land.tile_y) = (tile.tile_x, tile.tile_y)
            cross join st_makeenvelope(
                tile.tile_x * side, tile.tile_y * side, (tile.tile_x + 1) * side, (tile.tile_y + 1) * side
            ) as box
            cross join ecumene_patches_within(tile, maps.rast, box, st_intersection(shape, box), land.outline) as patch
            left join ratios using (zone_id)
            left join population_draw_zones as zones
                on (zones.method, zones.year, zones.zone_id) = (tile.method, tile.year, patch.zone_id)
            where (tile.method, tile.year) = (chosen.method, of_year) and st_intersects(shape, box)
        ),
        -- A patch gets its curve's rise. Where whole patches follow each other, their ends cancel.
        rises as (
            select size, turn, below + step as knot,
                sum(ratio * zone_people * share / length * sign * (1 - abs(place - below - step))) as people
            from patches,
                lateral (values (-1, start), (1, start + length)) as ends (sign, along),
                lateral (select least(greatest(along, 0), 1) * knots as place) as places,
                lateral (select least(floor(place)::integer, knots - 1) as below) as belows,
                (values (0), (1)) as steps (step)
            where turn is not null and length > 0
            group by 1, 2, 3
        ),
        drawn as (
            select mod(number - 1 + turn, total) as draw, sum(people * share) as people
            from rises
            inner join population_draw_curves using (size, knot),
                unnest(shares) with ordinality as x (share, number)
            where (method, year) = (chosen.method, of_year) and abs(people) > 1e-9
            group by 1
        ),
        mapped as (
            select coalesce(sum(ratio * people), 0) as people,
                coalesce(sum(ratio * people) filter (where turn is null), 0) as fixed
            from patches
        )
        select min(mapped.people), array_agg(greatest(fixed + coalesce(drawn.people, 0), 0) order by draw)
        into estimate, draws
        from mapped cross join generate_series(0, total - 1) as draw left join drawn using (draw);
    end
    $$;

    create or replace function population_interval(
        geom geometry, method text = null, year integer = null, group_name text = null,
        out estimate float8, out lower float8, out upper float8
    ) language sql stable parallel safe set search_path from current as $$
        select found.estimate, {{ ecumene_bounds('found.estimate', 'tails[1]', 'tails[2]') }}
        from population_draws(geom, method, year, group_name) as found, lateral (
            select percentile_cont(array[0.05, 0.95]) within group (order by draw - found.estimate) as tails
            from unnest(found.draws) as draw
        ) as percentiles
    $$;

    comment on function population_draws is
        'The people in a polygon on the map, and in each draw. Draws of different polygons or groups add up.';
    comment on function population_interval is 'The people in a polygon, with a nominal 90% interval.';
{% endmacro %}
