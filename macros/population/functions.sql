{% macro ecumene_population_functions() %}
    {{ ecumene_cellwise('either', ['a', 'b'], 'greatest(a, b)') }}
    {{ ecumene_cellwise('added', ['a', 'b'], 'a + b') }}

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
