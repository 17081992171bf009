{# The one row of the plan, or none in a study without growth. #}
{% macro growth_plan() -%}
    {{ records(
        'growth.plan',
        'level text, observed integer[], first_year integer, last_year integer, hindsight text',
    ) }}
{%- endmacro %}


{# Each zone's people in each scenario, from the first training year to the last forecast one. #}
{% macro growth_people() -%}
    (
        select scenario, zone_id, (first_year + n - 1)::integer as year, population, population_source
        from
            {{ records(
                'growth.people', 'scenario text, zone_id text, people float8[], sources text[]'
            ) }} as zones,
            {{ growth_plan() }} as plan,
            unnest(people, sources) with ordinality as years (population, population_source, n)
    )
{%- endmacro %}


{# The weights of `growth_population`, in the form that redistribution takes. #}
{% macro growth_weights() -%}
    (
        select scenario, year, level, tile_x, tile_y, rast, null::raster as unmasked
        from {{ ref('growth_tiles') }} cross join {{ growth_plan() }} as plan
        where map = 'weights'
    )
{%- endmacro %}
