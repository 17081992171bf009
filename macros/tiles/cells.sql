{% macro ecumene_cellwise(name, tiles, expression, arguments='') %}
    create function {{ name }}(
        {{ tiles | join('_tile raster, ') }}_tile raster{{ ', ' ~ arguments if arguments }}
    ) returns raster language sql immutable parallel safe cost 1000000 as $$
        select tile_like(
            coalesce({{ tiles | join('_tile, ') }}_tile),
            string_agg(float4send(coalesce(({{ expression }})::real, 'NaN')), '')
        )
        from (
            select
            {%- for tile in tiles %}
                nullif(unnest(cell_values({{ tile }}_tile)), 'NaN') as {{ tile }}{{ ',' if not loop.last }}
            {%- endfor %}
        ) as cells
    $$;
{% endmacro %}


{% macro ecumene_cell_functions() %}
    -- A tile in the place of another, from big-endian float32 cells as float4send writes them.
    create function tile_like(place raster, cells bytea) returns raster
    language sql immutable strict parallel safe as $$
        select st_rastfromwkb(
            '\x0000000001'::bytea
            || float8send(scalex) || float8send(scaley)
            || float8send(upperleftx) || float8send(upperlefty) || float8send(0) || float8send(0)
            || int4send(srid) || int2send(width::smallint) || int2send(height::smallint)
            || '\x4a7fc00000'::bytea || cells
        )
        from st_metadata(place)
    $$;

    -- All cells as [row][column], with NaN for nodata. PostgreSQL counts NaN as above any number.
    create function cell_values(tile raster) returns float8[]
    language sql immutable parallel safe as $$
        select st_dumpvalues(st_setbandnodatavalue(tile, null), 1, false)
    $$;

    {{ ecumene_cellwise('multiplied', ['a', 'b'], 'a * b') }}

    -- Cells are numbered from 0, row by row.
    create function cell_value(tile raster, cell integer) returns float8
    language sql immutable strict parallel safe as $$
        select st_value(tile, cell % st_width(tile) + 1, cell / st_width(tile) + 1)
    $$;
{% endmacro %}
