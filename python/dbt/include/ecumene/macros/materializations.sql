{#
    Work tables and views. Each is built beside the old one, which it replaces in the same
    transaction. They are unlogged, because any run can make them again.
#}

{% materialization table, adapter='ecumene', supported_languages=['sql', 'python'] %}
    {% do adapter.begin_model(model) %}
    {% do run_hooks(pre_hooks) if pre_hooks %}
    {% call statement('main', language=model.language) -%}
        {% if model.language == 'python' -%}
{{ compiled_code }}
        {%- else -%}
            {#- Parallel workers share a table out page by page, so put few tiles on each. #}
            create unlogged table "{{ this.schema }}"."{{ this.identifier }}__new"
            with (fillfactor = {{ 10 if 'rast' in model.columns else 100 }}) as (
                {{ compiled_code }}
            )
        {%- endif %}
    {%- endcall %}
    {% do adapter.execute(ecumene_replace(this, model, 'table'), auto_begin=true) %}
    {% do run_hooks(post_hooks) if post_hooks %}
    {% do adapter.commit() %}
    {{ return({'relations': []}) }}
{% endmaterialization %}


{% materialization view, adapter='ecumene' %}
    {% do adapter.begin_model(model) %}
    {% do run_hooks(pre_hooks) if pre_hooks %}
    {% call statement('main') -%}
        create view "{{ this.schema }}"."{{ this.identifier }}__new" as (
            {{ compiled_code }}
        )
    {%- endcall %}
    {% do adapter.execute(ecumene_replace(this, model, 'view'), auto_begin=true) %}
    {% do run_hooks(post_hooks) if post_hooks %}
    {% do adapter.commit() %}
    {{ return({'relations': []}) }}
{% endmaterialization %}


{% macro ecumene_replace(relation, model, kind) %}
    {% set new = '"' ~ relation.schema ~ '"."' ~ relation.identifier ~ '__new"' %}
    {% if kind == 'table' %}
        {% for index in model.config.get('indexes') or [] %}
            create index on {{ new }} ({{ index.columns | join(', ') }});
        {% endfor %}
        analyze {{ new }};
    {% endif %}
    -- One drop at a time: two that cascade to the same views could deadlock.
    select pg_advisory_xact_lock(hashtextextended('ecumene:{{ relation.schema }}', 0));
    do $$ begin
        drop {{ kind }} if exists {{ relation }} cascade;
    exception when wrong_object_type then
        drop {{ 'view' if kind == 'table' else 'table' }} {{ relation }} cascade;
    end $$;
    alter {{ kind }} {{ new }} rename to "{{ relation.identifier }}";
    insert into "{{ relation.schema[:-6] }}__raw".builds values ('{{ model.unique_id }}')
    on conflict do nothing;
{% endmacro %}


{# The model's query lists what forbids publishing. If it finds nothing, all results go out. #}
{% materialization publish, adapter='ecumene' %}
    {% do adapter.begin_model(model) %}
    {% set nodes = [] %}
    {% for name in outputs('results') %}
        {% do nodes.append(graph.nodes['model.' ~ project_name ~ '.' ~ name]) %}
    {% endfor %}
    {% set message = adapter.publish(nodes, compiled_code, result_functions()) %}
    {% do store_raw_result('main', message=message, code='PUBLISH', rows_affected=nodes | length) %}
    {{ return({'relations': []}) }}
{% endmaterialization %}
