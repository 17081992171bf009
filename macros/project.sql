{% macro ecumene_raw(table) -%}
    "{{ adapter.study_schemas().raw }}".{{ table }}
{%- endmacro %}


{% macro ecumene_models_at(patterns) %}
    {% set names = [] %}
    {% for pattern in patterns %}
        {% for file in adapter.project_files('models/' ~ pattern) if not file.endswith('.yml') %}
            {% do names.append(file.split('/')[-1].split('.')[0]) %}
        {% endfor %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro ecumene_results() %}
    {% set names = ecumene_models_at(['*/results/**/*.sql', '*/results/**/*.py', 'marts/*.sql']) %}
    {{ return(names | reject('eq', 'publish') | list) }}
{% endmacro %}


{% macro ecumene_no_rows(columns) -%}
    select {% for name, type in columns.items() %}null::{{ type }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    where false
{%- endmacro %}


{# The build leaves out the line of each model that the study does not use. #}
{% macro ecumene_union_of(names, columns) -%}
    {{ ecumene_no_rows(columns) }}
    {% for name in names -%}
    union all select {{ columns | join(', ') }} from {{ ref(name) }} -- unless {{ name }} is idle
    {% endfor %}
{%- endmacro %}


{% macro ecumene_union_of_layers(names) -%}
    {{ ecumene_union_of(names, {'layer_id': 'text', 'tile_x': 'integer', 'tile_y': 'integer', 'rast': 'raster'}) }}
{%- endmacro %}


{% macro ecumene_functions() %}
    {{ ecumene_cell_functions() }}
    {{ ecumene_zone_run_functions() }}
    {{ ecumene_placing_functions() }}
    {{ ecumene_outline_functions() }}
    {% for file in adapter.project_files('macros/*/functions.sql') %}
        {{ context['ecumene_' ~ file.split('/')[1] ~ '_functions']() }}
    {% endfor %}
{% endmacro %}


{% macro ecumene_published_functions() %}
    {{ ecumene_result_functions() }}
    {% for file in adapter.project_files('macros/*/result_functions.sql') %}
        {{ context['ecumene_' ~ file.split('/')[1] ~ '_result_functions']() }}
    {% endfor %}
{% endmacro %}




{% macro ecumene_due(relation) -%}
    (
        select * from {{ relation }} as every_method
        where method <> all(coalesce(nullif(current_setting('ecumene.kept', true), ''), '{}')::text[])
    )
{%- endmacro %}
