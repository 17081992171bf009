{% macro ecumene_extract_runs_functions(prefix='') %}
    -- The cells of some runs, in one row; a whole tile is too wide for that, and stays square.
    -- Without lengths, each run is one cell. The band declares no nodata, because PostGIS takes
    -- three times as long over one that does. So nodata is a plain NaN in it.
    create or replace function {{ prefix }}extract_runs(wkb bytea, starts integer[], lengths integer[]) returns raster
    language plpgsql immutable parallel safe as $$
    declare
        cells bytea := (
            select string_agg(substr(wkb, 67 + 4 * start, 4 * coalesce(length, 1)), '')
            from (select unnest(starts) as start, unnest(lengths) as length) as runs
        );
        width integer := length(cells) / 4;
        shape bytea := case
            when width = 65536 then '\x00010001'
            else set_byte(set_byte('\x00000100', 0, width & 255), 1, width >> 8)
        end;
    begin
        return st_rastfromwkb(substr(wkb, 1, 57) || shape || '\x0a00000000'::bytea || cells);
    end
    $$;

    -- A NaN shows in the sum, and only then are the cells gone through again, skipping it.
    create or replace function {{ prefix }}run_stats(wkb bytea, starts integer[], lengths integer[])
    returns summarystats language plpgsql immutable parallel safe as $$
    declare
        cells raster := {{ prefix }}extract_runs(wkb, starts, lengths);
        stats summarystats := st_summarystats(cells, 1, false);
    begin
        if stats.sum = 'NaN' then
            return st_summarystats(st_setbandnodatavalue(cells, 'NaN'::float8), 1, true);
        end if;
        return stats;
    end
    $$;
{% endmacro %}
