{% macro ecumene_growth_functions() %}
    -- How many of each zone's cells hold each value, in a tile without nodata. See `zone_sums`.
    create function zone_value_counts(tile raster, of_level text, x integer, y integer)
    returns table (zone_id text, value float8, cells integer)
    language plpgsql stable strict parallel safe cost 1000000 rows 5000 as $$
    declare
        wkb bytea := st_asbinary(tile);
    begin
        return query
        select runs.zone_id, counts.value, counts.count
        from {{ ecumene_raw('zone_runs') }} as runs,
            st_valuecount(extract_runs(wkb, runs.starts, runs.lengths), 1, false) as counts
        where
            (runs.grid_id, runs.level, runs.tile_x, runs.tile_y) = ('study', of_level, x, y)
            and runs.zone_id is not null;
    end
    $$;
{% endmacro %}
