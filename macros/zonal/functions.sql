{% macro ecumene_zonal_functions() %}
    {{ ecumene_zonal_piece_functions() }}

    {% for kind, columns in {
        'sums': 'extent float8, known float8, total float8, moment float8, squares float8, minimum float8,
            maximum float8, known_people float8, people_moment float8',
        'classes': 'class integer, known float8, known_people float8',
    }.items() %}
    -- One tile's pieces, for every zone of some levels. Its settings are those of `zone_sums`.
    create function zonal_tile_{{ kind }}(
        tile raster, fill real, area_tile raster, even_area float8, people_tile raster, of_people boolean,
        levels text[], x integer, y integer
    ) returns table (level text, zone_id text, {{ columns }})
    language plpgsql stable parallel safe cost 1000000 rows 50
    set plan_cache_mode = force_generic_plan set max_parallel_workers_per_gather = 0 set jit = off as $$
    declare
        cells bytea := coalesce(st_asbinary(tile), blank_tile(
            (select tile_size from {{ ecumene_raw('grids') }} where grid_id = 'study'), fill
        ));
        areas bytea := st_asbinary(area_tile);
        people bytea := st_asbinary(people_tile);
    begin
        return query
        select cover.level, cover.zone_id, sums.*
        from {{ ecumene_raw('zone_cover') }} as cover,
            piece_{{ kind }}(
                cells, areas, even_area, people, of_people,
                cover.starts, cover.lengths, cover.edge_cells, cover.area_shares, cover.people_shares
            ) as sums
        where (cover.grid_id, cover.tile_x, cover.tile_y) = ('study', x, y) and cover.level = any(levels);
    end
    $$;
    {% endfor %}
{% endmacro %}


{# In a select list the function is priced for each tile, so workers share them however many layers there are. #}
{% macro ecumene_zonal_tile_rows(kind) -%}
    select layer, year, people_method, (piece).*
    from (
        select layer, year, people_method, zonal_tile_{{ kind }}(
            rast, fill, area_tile, even_area, people_tile, is_method, levels, tile_x, tile_y
        ) as piece
        from {{ ref('int_zonal_work') }}
        where has_classes = {{ 'true' if kind == 'classes' else 'false' }}
    ) as tiles
{%- endmacro %}
