{% macro ecumene_polygon_cover_functions() %}
    -- The cells that a polygon's outline passes through, each with its covered share, and the last
    -- of the wholly covered cells that follow it in its row. The outline is cut at every grid line,
    -- and by Green's theorem each piece then adds its rise to all that lies west of it.
    create or replace function ecumene_outline_cells(shape geometry)
    returns table (y integer, x integer, share float8, whole_to integer)
    language sql immutable strict parallel safe set search_path from current as $$
        with sides as materialized (
            select
                row_number() over () as side,
                st_x(st_startpoint(geom)) as x0, st_x(st_endpoint(geom)) as x1,
                st_y(st_startpoint(geom)) as y0, st_y(st_endpoint(geom)) as y1
            from st_dumpsegments(st_forcepolygonccw(shape))
        ),
        cuts as (
            select sides.*, t, lead(t) over (partition by side order by t) as next
            from sides, lateral (
                values (0::float8), (1)
                union all
                select (generate_series(floor(least(x0, x1))::integer + 1, ceil(greatest(x0, x1))::integer - 1) - x0) / (x1 - x0)
                union all
                select (generate_series(floor(least(y0, y1))::integer + 1, ceil(greatest(y0, y1))::integer - 1) - y0) / (y1 - y0)
            ) as crossings (t)
        ),
        pieces as (
            select
                x0 + (x1 - x0) * (t + next) / 2 as x,
                y0 + (y1 - y0) * (t + next) / 2 as y,
                (y1 - y0) * (next - t) as rise
            from cuts
            where next > t
        ),
        cells as (
            select floor(y)::integer as y, floor(x)::integer as x, sum(rise) as rise, sum(rise * (x - floor(x))) as own
            from pieces
            group by 1, 2
        )
        select
            y, x,
            own - rise + sum(rise) over eastward,
            case when sum(rise) over eastward - rise > 0.5 then lag(x) over eastward - 1 end
        from cells
        window eastward as (partition by y order by x desc)
    $$;
{% endmacro %}
