{#
    A group's map is not stored. In each source zone it is the group's share of everybody's map, so a
    group's people anywhere follow from the people of each source zone there. A zone that holds no
    cell's centre has its people in another's cell, and `group_parts` moves them to their own zone.
#}

{% macro ecumene_groups_functions() %}
    {{ ecumene_group_map_functions('') }}

    -- One tile's people in each zone of the other levels, by the source zone whose cell they are in.
    create function people_by_source(tile raster, source text, x integer, y integer)
    returns table (grid_id text, level text, zone_id text, source_id text, people float8)
    rows 5000 {{ ecumene_per_tile() }} as $$
    declare
        wkb bytea;
        runs record;
    begin
        perform from {{ ecumene_raw('zone_cover') }} as cover
        where (cover.grid_id, cover.tile_x, cover.tile_y) = ('study', x, y) and cover.level <> source limit 1;
        if not found then
            return;
        end if;
        wkb := st_asbinary(tile);
        select * into runs from ecumene_runs_in_order(x, y);
        return query
        select cover.grid_id, cover.level, cover.zone_id, runs.zone_ids[sums.owner], sums.people
        from {{ ecumene_raw('zone_cover') }} as cover,
            ecumene_sums_by_owner(
                wkb, runs.firsts, runs.owners,
                cover.starts, cover.lengths, cover.edge_cells, coalesce(cover.people_shares, cover.area_shares)
            ) as sums
        where (cover.tile_x, cover.tile_y) = (x, y) and cover.grid_id in ('study', 'study:reach') and cover.level <> source;
    end
    $$;
{% endmacro %}

{% macro ecumene_group_map_functions(prefix) %}
    {{ ecumene_scaling_function('ecumene_', 'group_runs') | replace('ecumene_extract_runs', prefix ~ 'extract_runs') }}

    create or replace function ecumene_group_shares(of_method text, of_year integer, of_group text)
    returns table (zone_id text, share float8) language plpgsql stable strict parallel safe
    set search_path from current as $$
    begin
        if to_regclass('group_ledger') is not null then
            return query select ledger.zone_id, ledger.share from group_ledger as ledger
            where (method, year, group_name) = (of_method, of_year, of_group);
        end if;
    end
    $$;

    create or replace function ecumene_group_tile(
        tile raster, of_method text, of_year integer, of_group text, x integer, y integer
    ) returns raster {{ ecumene_per_tile() }} set search_path from current as $$
    declare
        size integer := st_width(tile);
        parts record;
        held float8[];
    begin
        select
            array_agg(zone_id) filter (where cell is null) as zone_ids,
            array_agg(1) filter (where cell is null) as sources,
            array_agg(share) filter (where cell is null) as shares,
            array_agg(cell) filter (where cell is not null) as cells,
            array_agg(share * people) filter (where cell is not null) as moved
        into parts
        from group_parts inner join group_ledger using (method, year, zone_id)
        where (method, year, group_name, tile_x, tile_y) = (of_method, of_year, of_group, x, y);
        tile := ecumene_scale_zones(array[tile], null, x, y, parts.zone_ids, parts.sources, parts.shares);
        if parts.cells is null then
            return tile;
        end if;
        held := st_dumpvalues(tile, 1, false);
        for parts in
            select cell / size + 1 as y, cell % size + 1 as x, sum(moved) as moved
            from unnest(parts.cells, parts.moved) as points (cell, moved) group by cell
        loop
            held[parts.y][parts.x] := greatest(held[parts.y][parts.x] + parts.moved, 0);
        end loop;
        return st_setvalues(tile, 1, 1, 1, held);
    end
    $$;

    -- The source zones' runs in a tile, in order. Each has a first cell, and a position in `zone_ids`.
    create or replace function ecumene_runs_in_order(
        x integer, y integer, out firsts integer[], out owners integer[], out zone_ids text[]
    ) language plpgsql stable parallel safe set search_path from current as $$
    begin
        zone_ids := array(select zone_id from group_runs where (tile_x, tile_y) = (x, y));
        select array_agg(first order by first), array_agg(owner order by first) into firsts, owners
        from (
            select array_position(zone_ids, zone_id) as owner, starts from group_runs where (tile_x, tile_y) = (x, y) offset 0
        ) as zones, unnest(starts) as first;
    end
    $$;

    -- The sum of a cover's cells within the runs of each owner. An owner may have two rows.
    create or replace function ecumene_sums_by_owner(
        wkb bytea, firsts integer[], owners integer[],
        starts integer[], lengths integer[], edge_cells integer[], shares float8[]
    ) returns table (owner integer, people float8) language sql immutable parallel safe as $$
        select owner, ({{ prefix }}run_stats(wkb, array_agg(since), array_agg(until - since))).sum
        from (
            select owners[n] as owner, greatest(start, firsts[n]) as since, least(start + length, firsts[n + 1]) as until
            from (
                select *, generate_series(width_bucket(start, firsts), width_bucket(start + length - 1, firsts)) as n
                from (select unnest(starts) as start, unnest(lengths) as length) as runs
            ) as crossed
        ) as cut
        group by owner
        union all
        select owners[width_bucket(cell, firsts)], sum(share * value)
        from (
            select unnest(edge_cells) as cell, unnest(shares) as share,
                unnest(st_dumpvalues({{ prefix }}extract_runs(wkb, edge_cells, null), 1)) as value
        ) as edges
        group by 1
    $$;
{% endmacro %}

{# A cover's share of one cell. #}
{% macro ecumene_share_of(cell, shares) -%}
    coalesce({{ shares }}[array_position(edge_cells, {{ cell }})], (
        select count(*) from unnest(starts, lengths) as runs (start, length)
        where {{ cell }} - start between 0 and length - 1
    ))
{%- endmacro %}
