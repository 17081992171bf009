{% macro ecumene_learned_result_functions() %}
    {{ ecumene_patch_functions() }}

    create or replace function population_draws(
        geom geometry, method text = null, year integer = null, group_name text = null,
        out estimate float8, out draws float8[]
    ) language plpgsql stable parallel safe set search_path from current as $$
    #variable_conflict use_column
    declare
        chosen population_methods;
        shape geometry := ecumene_in_cells(geom);
        side integer := (select tile_size from grids where grid_id = 'study');
        of_method text := case when not starts_with(method, ':') then split_part(method, ':', 1) end;
        of_year integer := year;
        of_group text := coalesce(group_name, substring(method from ':(.*)'));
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
