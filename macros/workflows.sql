{#
    Each workflow says in one macro, `macros/<workflow>/outputs.sql`, what it gives to the whole:

    results    models to publish
    maps       models of map, scenario, year, grid_id, fill, tile_x, tile_y, rast
    metrics    models in the form of `metrics`
    ledgers    models made with the `ledger` macro, which must balance
    layers     models of layer_id, tile_x, tile_y, rast, for later workflows
    functions  macros that create SQL functions
#}
{% macro outputs(kind) %}
    {% set names = [] %}
    {% for workflow in [
        core_outputs(),
        imagery_outputs(),
        industrial_outputs(),
        population_outputs(),
        groups_outputs(),
        urbanisation_outputs(),
        growth_outputs(),
        land_use_outputs(),
        compare_outputs(),
    ] %}
        {% do names.extend(workflow.get(kind, [])) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro core_outputs() %}
    {{ return({
        'results': ['grids', 'zones', 'maps', 'scores', 'metrics'],
        'functions': [cell_functions, zone_run_functions, placing_functions, outline_functions],
    }) }}
{% endmacro %}


{# Created in the work schema before any model, since `dbt run` builds no function resources. #}
{% macro functions() %}
    {% for create in outputs('functions') %}{{ create() }}{% endfor %}
{% endmacro %}


{% macro is_building() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'test', 'retry']) }}
{% endmacro %}


{% macro union_of(models, columns) -%}
    {% for name in models -%}
        {{ 'union all' if not loop.first }} select {{ columns | join(', ') }} from {{ ref(name) }}
    {% endfor -%}
{%- endmacro %}
