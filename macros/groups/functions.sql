{% macro ecumene_groups_functions() %}
    -- A tile of people, less those that the `point` fallback put in other zones' cells.
    create function without_points(tile raster, cells integer[], shares float8[]) returns raster
    language plpgsql immutable parallel safe as $$
    declare
        size integer;
        held float8[];
        point record;
    begin
        if cells is null then
            return tile;
        end if;
        size := st_width(tile);
        held := cell_values(tile);
        for point in
            select cell / size + 1 as y, cell % size + 1 as x, greatest(1 - sum(share), 0) as rest
            from unnest(cells, shares) as points (cell, share)
            group by cell
        loop
            held[point.y][point.x] := held[point.y][point.x] * point.rest;
        end loop;
        return st_setvalues(tile, 1, 1, 1, held);
    end
    $$;
{% endmacro %}
