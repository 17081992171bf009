{% macro ecumene_land_use_functions() %}
    {% set per_tile %}
        language plpgsql stable parallel safe cost 1000000 rows 5000
        set max_parallel_workers_per_gather = 0
    {% endset %}
    {% set runs_of_tile %}
        select zone_id, starts, lengths from {{ ecumene_raw('zone_runs') }}
        where (grid_id, level, tile_x, tile_y) = ('study', of_level, x, y) and zone_id is not null
    {% endset %}

    -- The position in `ecumene_pixel_categories` of each cell, from whether it is residential in each map.
    {{ ecumene_cellwise(
        'as_pixel_categories',
        ['initial', 'observed', 'simulated'],
        '(array[8, 5, 1, 3, 4, 2, 6, 7])[
            1 + 4 * (initial = residential)::integer + 2 * (observed = residential)::integer
            + (simulated = residential)::integer
        ]',
        'residential integer'
    ) }}

    -- The cells of some runs, with NaN for nodata. Null if the tile is.
    create function run_values(wkb bytea, starts integer[], lengths integer[]) returns float8[]
    language sql immutable strict parallel safe as $$
        select st_dumpvalues(extract_runs(wkb, starts, lengths), 1, false)
    $$;

    -- Each region's cells, by their code at the start and later.
    create function transitions(initial raster, later raster, of_level text, x integer, y integer)
    returns table (zone text, was float8, became float8, cells bigint) {{ per_tile }} as $$
    declare
        wkbs bytea[] := array[st_asbinary(initial), st_asbinary(later)];
    begin
        return query
        select zone_id, one, other, total
        from ({{ runs_of_tile }}) as runs, lateral (
            select one, other, count(*) as total
            from (
                select
                    unnest(run_values(wkbs[1], starts, lengths)) as one,
                    unnest(run_values(wkbs[2], starts, lengths)) as other
            ) as pairs
            group by one, other
        ) as counted;
    end
    $$;

    -- For the cells of each region that hold a class, the most that one would gain in another.
    -- The gain is NaN, and so above any number, if a cell holds a class that it may not.
    create function switching_gains(
        land raster, utilities raster[], of_level text, x integer, y integer
    ) returns table (zone text, class integer, other integer, cells bigint, gain float8)
    {{ per_tile }} as $$
    declare
        land_wkb bytea := st_asbinary(land);
        wkbs bytea[] := array(select st_asbinary(unnest(utilities)));
        runs record;
        held float8[];
        utility float8[];  -- [class][row][column] of the gathered cells
        width integer;
        own float8[];
    begin
        for runs in {{ runs_of_tile }} loop
            held := run_values(land_wkb, runs.starts, runs.lengths);
            utility := array(select run_values(unnest(wkbs), runs.starts, runs.lengths));
            width := array_length(held, 2);
            own := array(
                select utility[nullif(kind, 'NaN')][(n - 1) / width + 1][(n - 1) % width + 1]
                from unnest(held) with ordinality as numbered (kind, n)
            );
            for k in 1..cardinality(wkbs) loop
                return query
                select
                    runs.zone_id, kind::integer, k, count(*),
                    max(instead - now) filter (where instead <> 'NaN')
                from (
                    select unnest(held) as kind, unnest(own) as now, unnest(utility[k:k]) as instead
                ) as choices
                where kind <> 'NaN'
                group by kind;
            end loop;
        end loop;
    end
    $$;

    -- Cells and people by region, degree and pixel category. Any tile may be null.
    create function pixel_tallies(
        categories raster, degrees raster, fringe raster, simulated raster, observed raster,
        of_level text, x integer, y integer
    ) returns table (
        zone text, degree integer, category integer, cells bigint, scattered bigint,
        simulated_people float8, observed_people float8, misplaced float8, inhabited bigint,
        surplus float8
    ) {{ per_tile }} as $$
    declare
        wkbs bytea[] := array(
            select st_asbinary(unnest(array[categories, degrees, fringe, simulated, observed]))
        );
    begin
        return query
        select zone_id, tallies.*
        from ({{ runs_of_tile }}) as runs, lateral (
            select
                nullif(d, 'NaN')::integer, nullif(c, 'NaN')::integer,
                count(*), count(*) filter (where near = 0),
                sum(s), sum(o), sum(abs(s - o)),
                count(*) filter (where o > 0), sum(s - o) filter (where o > 0)
            from (
                select
                {%- for name in ['c', 'd', 'near', 's', 'o'] %}
                    unnest(run_values(wkbs[{{ loop.index }}], starts, lengths)) as {{ name }}
                    {{- ',' if not loop.last }}
                {%- endfor %}
            ) as each_cell
            group by d, c
        ) as tallies;
    end
    $$;
{% endmacro %}
