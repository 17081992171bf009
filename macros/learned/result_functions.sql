{% macro ecumene_learned_result_functions() %}
    {{ ecumene_patch_functions() }}

    create or replace function ecumene_group_spreads(of_method text, of_year integer, of_group text)
    returns table (zone_id text, share float8, spread float8, depth integer)
    language plpgsql stable strict parallel safe set search_path from current as $$
    begin
        return query select ledger.zone_id, ledger.share, ledger.spread, (basis = 'modelled')::integer
        from group_ledger as ledger where (method, year, group_name) = (of_method, of_year, of_group);
    end
    $$;

    -- `variance` is that of ln(a group's people), had everybody's been known.
    create or replace function ecumene_drawn(
        geom geometry, method text, year integer, group_name text,
        out estimate float8, out draws float8[], out variance float8
    ) language plpgsql stable parallel safe set search_path from current
    set enable_mergejoin = off set jit = off as $$
    #variable_conflict use_column
    declare
        chosen record := ecumene_chosen_map(method, year, group_name);
        shape geometry := ecumene_in_cells(geom);
        of_year integer := chosen.year;
        knots integer;
        total integer;
    begin
        if to_regclass('population_draw_curves') is not null then
            select knot, cardinality(shares) into knots, total from population_draw_curves
            where (method, year) = (chosen.method, of_year) order by knot desc limit 1;
        end if;
        if knots is null then
            raise invalid_parameter_value using
                message = format('%s has no intervals for %s', chosen.method, of_year),
                hint = 'Only learned methods have them.';
        end if;
        if ecumene_is_counted(geom, shape) is not true then
            return;
        end if;

        with ratios as (
            select zone_id, share as ratio, spread, depth from ecumene_group_spreads(chosen.method, of_year, chosen.group_name)
        ),
        patches as materialized (
            select patch.*, coalesce((patch.people + patch.cells * zones.floor) / zones.mass / nullif(length, 0), 1) as within,
                coalesce(ratio, (chosen.group_name is null)::integer) as ratio,
                spread, depth, zones.people as zone_people, zones.size, zones.turn
            from ecumene_tiles_under(shape) as under
            -- A row is unpacked as it is read, so only those under the polygon may be.
            cross join lateral (
                select * from population_draw_patches
                where (method, year, tile_x, tile_y) = (chosen.method, of_year, under.tile_x, under.tile_y)
                offset 0
            ) as tile
            left join maps
                on (maps.map, maps.year, maps.tile_x, maps.tile_y) = (tile.method, tile.year, tile.tile_x, tile.tile_y)
            left join population_land as land on (land.tile_x, land.tile_y) = (tile.tile_x, tile.tile_y)
            cross join ecumene_patches_within(tile::population_draw_patches, maps.rast, shape, box, under.size, land.outline) as patch
            left join ratios using (zone_id)
            left join population_draw_zones as zones
                on (zones.method, zones.year, zones.zone_id) = (tile.method, tile.year, patch.zone_id)
        ),
        -- A patch gets its curve's rise. Where whole patches follow each other, their ends cancel.
        rises as (
            select zone_id, size, turn, below + step as knot,
                sum(ratio * zone_people * within * sign * (1 - abs(place - below - step))) as people
            from patches,
                lateral (values (-1, start), (1, start + length)) as ends (sign, along),
                lateral (select least(greatest(along, 0), 1) * knots as place) as places,
                lateral (select least(floor(place)::integer, knots - 1) as below) as belows,
                (values (0), (1)) as steps (step)
            where turn is not null and length > 0
            group by 1, 2, 3, 4
        ),
        -- A sum for each draw is ten times as fast as a row for each.
        by_zone as (
            select zone_id, array[
                {%- for draw in range(200) %}sum(people * shares[{{ loop.index }}]){{ ', ' if not loop.last }}{% endfor -%}
            ] as draws
            from rises inner join population_draw_curves using (size, knot)
            where (method, year) = (chosen.method, of_year) and abs(people) > 1e-9
            group by 1
        ),
        drawn as (
            select draw, sum(drawn_people * coalesce(factors[draw + 1], 1)) as people
            from (
                select factors, mod(generate_series(turn, turn + total - 1), total) as draw,
                    unnest(by_zone.draws) as drawn_people
                from by_zone inner join population_draw_zones using (zone_id)
                where (method, year) = (chosen.method, of_year)
            ) as turned
            group by 1
        ),
        -- As `_share_variances` in steps/intervals.py does for zones.
        pieces as (
            select sum(people) as people, least(greatest(sum(people) / zone_people, 1e-9), 1) as part, ratio, spread, depth
            from patches where spread is not null and turn is not null
            group by zone_id, zone_people, ratio, spread, depth
        ),
        mapped as (
            select coalesce(sum(ratio * people), 0) as people,
                coalesce(sum(ratio * people) filter (where turn is null), 0) as fixed
            from patches
        )
        select min(mapped.people), array_agg(greatest(fixed + coalesce(drawn.people, 0), 0) order by draw), (
            select sum((people * ratio) ^ 2 * spread * (depth - ln(part)) + people * ratio * (1 - ratio) * (1 - part))
            from pieces
        ) / greatest(min(mapped.people), 1e-9) ^ 2
        into estimate, draws, variance
        from mapped cross join generate_series(0, total - 1) as draw left join drawn using (draw);
    end
    $$;

    create or replace function population_draws(
        geom geometry, method text = null, year integer = null, group_name text = null,
        out estimate float8, out draws float8[]
    ) language sql stable parallel safe set search_path from current as $$
        select found.estimate, found.draws from ecumene_drawn(geom, method, year, group_name) as found
    $$;

    -- A group's interval is widened as `widened` in methods/draws.py does for zones.
    create or replace function population_interval(
        geom geometry, method text = null, year integer = null, group_name text = null,
        out estimate float8, out lower float8, out upper float8
    ) language sql stable parallel safe set search_path from current as $$
        select found.estimate, {{ ecumene_bounds('found.estimate', '(low - found.estimate)', '(high - found.estimate)') }}
        from ecumene_drawn(geom, method, year, group_name) as found, lateral (
            select percentile_cont(array[0.05, 0.95]) within group (order by draw) as tails,
                case when found.variance is not null then least(found.variance, 1.645 ^ 2) end as variance
            from unnest(found.draws) as draw
        ) as percentiles, lateral (
            select least(tails[1], min(wider)) as low, greatest(tails[2], max(wider)) as high
            from (values (-1, tails[1]), (1, tails[2])) as ends (sign, tail),
                ln(greatest(tail, 1e-9) / greatest(found.estimate, 1e-9)) as reach,
                exp(sign * sqrt(reach ^ 2 + 1.645 ^ 2 * percentiles.variance) - percentiles.variance / 2) as factor,
                lateral (select found.estimate * factor as wider) as widened
        ) as ends
    $$;

    comment on function population_draws is
        'The people in a polygon on the map, and in each draw. Draws of different polygons or groups add up.';
    comment on function population_interval is 'The people in a polygon, with a nominal 90% interval.';
{% endmacro %}
