{% macro ecumene_population_functions() %}
    {{ ecumene_cellwise('standing', ['built'], 'case when built > by_year then 0 else built end', 'by_year integer') }}
    {{ ecumene_cellwise('unknown_shares', ['area', 'layer', 'part'], 'case when layer is null then 1 else coalesce(part, 0) end') }}
    {{ ecumene_cellwise('either', ['a', 'b'], 'greatest(a, b)') }}
    {{ ecumene_cellwise(
        'topped_up',
        ['area', 'known', 'guessed'],
        '(coalesce(known, 0) + coalesce(guessed, 0)) / case when as_share then area else 1 end',
        'as_share boolean'
    ) }}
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
