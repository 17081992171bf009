{# The weights of every method that is not a blend. #}
{% macro own_weights() -%}
    select method, year, level, tile_x, tile_y, rast, unmasked
    from {{ ref('plain_weights') }}
    where not is_learned
    union all
    select method, year, level, tile_x, tile_y, rast, unmasked from {{ ref('learned_weights') }}
{%- endmacro %}


{% macro blending_functions() %}
    {{ cellwise('added', ['a', 'b'], 'a + b') }}

    create function summed(tiles raster[]) returns raster
    language plpgsql immutable strict parallel safe cost 1000000 as $$
    declare
        total raster := tiles[1];
    begin
        for n in 2..cardinality(tiles) loop
            total := added(total, tiles[n]);
        end loop;
        return total;
    end
    $$;
{% endmacro %}
