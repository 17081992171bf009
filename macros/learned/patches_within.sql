{% macro ecumene_patch_functions() %}
    {% set side = 16 %}{# of a block, as in methods/draws.py #}
    -- The stretches of one tile within a polygon: their people on the map, and their share of their
    -- source zone's mass. `tile` is a row of `population_draw_patches`. A zone's patches in a block
    -- follow each other, so only the blocks on the polygon's outline are read cell by cell.
    create or replace function ecumene_patches_within(
        tile anyelement, map raster, shape geometry, box geometry, size integer, land geometry
    ) returns table (zone_id text, people float8, cells float8, start float8, length float8)
    language plpgsql stable parallel safe set search_path from current
    set plan_cache_mode = force_generic_plan as $$
    #variable_conflict use_column
    declare
        -- Each is unpacked once.
        zone_ids text[] := tile.zone_ids;
        firsts integer[] := tile.firsts || '{}';
        sources integer[] := tile.sources || '{}';
        starts float8[] := tile.starts[:];
        lengths float8[] := tile.lengths[:];
        patch_of bytea;
        whole integer[];
        listed integer[];
        covers float8[];
    begin
        if not st_covers(shape, box) then
            with strips as (
                select cell / size / {{ side }} * {{ side }} + mod(cell, size) / {{ side }} as block, cell, count, cover
                from ecumene_cover(shape, box, size, land) as piece, lateral (
                    select unnest(piece.edge_cells), 1, unnest(piece.shares)
                    union all
                    select greatest(first, west), least(last + 1, west + {{ side }}) - greatest(first, west), 1
                    from (
                        select first, first + count - 1 as last,
                            generate_series(first - mod(mod(first, size), {{ side }}), first + count - 1, {{ side }}) as west
                        from unnest(piece.starts, piece.lengths) as runs (first, count)
                    ) as cut
                ) as strip (cell, count, cover)
            ),
            filled as (
                select block from strips group by block having sum(count * cover) > {{ side * side }} - 1e-9
            )
            select array(table filled), array_agg(cell), array_agg(cover) into whole, listed, covers
            from (
                select generate_series(cell, cell + count - 1) as cell, cover from strips
                where block not in (table filled)
            ) as each_cell;
        end if;

        return query
        select zone_ids[source], sum(people), null::float8, starts[min(first)],
            starts[max(last)] + lengths[max(last)] - starts[min(first)]
        from (
            -- Parts that follow each other are drawn as one.
            select source, people, firsts[part] as first, firsts[part + 1] - 1 as last,
                part - row_number() over () as series
            from unnest(sources, tile.people, tile.blocks) with ordinality as parts (source, people, block, part)
            where whole is null or block = any(whole)
        ) as taken
        group by source, series;

        if listed is not null then
            patch_of := tile.cells || '';
            return query
            select zone_ids[sources[width_bucket(patch, firsts)]], people, cells, starts[patch], lengths[patch]
            from (
                select 1 + get_byte(patch_of, 2 * cell) + 256 * get_byte(patch_of, 2 * cell + 1) as patch,
                    coalesce(sum(cover * value), 0) as people, sum(cover) as cells
                from (
                    select unnest(listed) as cell, unnest(covers) as cover,
                        unnest(st_dumpvalues(ecumene_extract_runs(st_asbinary(map), listed, null), 1, false)) as value
                ) as each_cell
                group by 1
            ) as covered;
        end if;
    end
    $$;
{% endmacro %}
