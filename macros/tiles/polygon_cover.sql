{% macro ecumene_cells_between(one, other) -%}
    generate_series(
        floor(least({{ one }}, {{ other }}))::integer,
        greatest(ceil(greatest({{ one }}, {{ other }})) - 1, floor(least({{ one }}, {{ other }})))::integer
    )
{%- endmacro %}


{% macro ecumene_polygon_cover_functions() %}
    -- The cells that a polygon's outline passes through, each with its covered share, and the last
    -- of the wholly covered cells that follow it in its row. The outline is cut at every grid line,
    -- and by Green's theorem each piece then adds its rise to all that lies west of it.
    create or replace function ecumene_outline_cells(shape geometry)
    returns table (y integer, x integer, share float8, whole_to integer)
    language sql immutable strict parallel safe set search_path from current as $$
        -- Each `offset 0` keeps a step's expressions from being repeated in the next.
        with sides as (
            select
                st_x(st_startpoint(geom)) as x0, st_x(st_endpoint(geom)) as x1,
                st_y(st_startpoint(geom)) as y0, st_y(st_endpoint(geom)) as y1
            from st_dumpsegments(st_forcepolygonccw(shape))
            offset 0
        ),
        in_rows as (
            select
                y,
                least(greatest(y1, y), y + 1) - least(greatest(y0, y), y + 1) as rise,
                coalesce(x0 + (x1 - x0) * (least(greatest(y0, y), y + 1) - y0) / nullif(y1 - y0, 0), x0) as enters,
                coalesce(x1 + (x1 - x0) * (least(greatest(y1, y), y + 1) - y1) / nullif(y1 - y0, 0), x1) as leaves
            from (select *, {{ ecumene_cells_between('y0', 'y1') }} as y from sides) as crossed
            offset 0
        ),
        pieces as (
            select y, x, rise, leaves - enters as run,
                least(greatest(enters, x), x + 1) as enters, least(greatest(leaves, x), x + 1) as leaves
            from (select *, {{ ecumene_cells_between('enters', 'leaves') }} as x from in_rows) as crossed
            offset 0
        ),
        cells as (
            select y, x, sum(rise) as rise, sum(rise * middle) as own
            from (
                select y, x, rise * coalesce((leaves - enters) / nullif(run, 0), 1) as rise,
                    (enters + leaves) / 2 - x as middle
                from pieces
            ) as shared
            group by y, x
        )
        select
            y, x,
            own - rise + sum(rise) over eastward,
            case when sum(rise) over eastward - rise > 0.5 then lag(x) over eastward - 1 end
        from cells
        window eastward as (partition by y order by x desc)
    $$;
{% endmacro %}
