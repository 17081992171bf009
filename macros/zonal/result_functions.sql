{% macro ecumene_zonal_result_functions() %}
    {{ ecumene_zonal_piece_functions('ecumene_') }}
    {{ ecumene_zonal_polygon_functions() }}

    {% set start %}
        language plpgsql stable parallel safe set search_path from current set jit = off as $$
        declare
            chosen zonal_layers;
            shape geometry := ecumene_in_cells(geom);
        begin
            if st_dimension(geom) < 2 and not st_isempty(geom) then
                raise invalid_parameter_value using
                    message = 'zonal statistics need a polygon',
                    hint = 'For 5 km around a point, use st_buffer(geom::geography, 5000)::geometry.';
            end if;
    {% endset %}
    {% set tiles = 'ecumene_pieces(shape), ecumene_zonal_tile(chosen, tile_x, tile_y) as tile' %}
    {% set piece = 'cells, areas, even_area, tile.people, chosen.is_method,
        starts, lengths, edge_cells, area_shares, people_shares' %}

    create or replace function zonal_stats(layer text, geom geometry, year integer = null) returns table (
        sum float8, mean float8, min float8, max float8, stddev float8, known_pct float8, people_mean float8
    ) rows 1 {{ start }}
            chosen := ecumene_zonal_layer(layer, year, false);
            return query
            select {{ ecumene_zonal_statistics('greatest(sum(extent), ecumene_area_off_grid(geom, shape))') }}
            from {{ tiles }}, ecumene_piece_sums({{ piece }});
        end
    $$;

    create or replace function zonal_classes(layer text, geom geometry, year integer = null)
    returns table (class integer, area_km2 float8, share_pct float8, people float8)
    rows 10 {{ start }}
            chosen := ecumene_zonal_layer(layer, year, true);
            return query
            select found.class, {{ ecumene_zonal_classes(none, 'chosen.people_method is not null') }}
            from {{ tiles }}, ecumene_piece_classes({{ piece }}) as found
            group by found.class
            order by found.class;
        end
    $$;

    comment on function zonal_stats is
        'The statistics of a published layer in a polygon, as in zone_statistics. By default for its latest year.';
    comment on function zonal_classes is
        'The classes of a published layer in a polygon, as in zone_classes. By default for its latest year.';
{% endmacro %}
