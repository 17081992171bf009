{% macro ecumene_patch_functions() %}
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
{% endmacro %}
