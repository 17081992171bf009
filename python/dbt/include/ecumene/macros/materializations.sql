{#
    Work tables and views. Each is built beside the old one, which it replaces in the same
    transaction. They are unlogged, because any run can make them again.
#}

{% materialization table, adapter='ecumene', supported_languages=['sql', 'python'] %}
    {% if adapter.empty_query(model) %}
        {{ return(ecumene_view(adapter.empty_query(model))) }}
    {% endif %}
    {% do ecumene_require_parents() %}
    {% do run_hooks(pre_hooks) if pre_hooks %}
    {% call statement('main', language=model.language) -%}
        {% if model.language == 'python' -%}
{{ compiled_code }}
        {%- else -%}
            create unlogged table {{ ecumene_new() }} with (fillfactor = {{ adapter.fill_factor(model) }}) as (
                {{ compiled_code }}
            )
        {%- endif %}
    {%- endcall %}
    {{ return(ecumene_finish('table')) }}
{% endmaterialization %}


{% materialization view, adapter='ecumene' %}
    {% do ecumene_require_parents() if not adapter.empty_query(model) %}
    {{ return(ecumene_view(adapter.empty_query(model) or compiled_code)) }}
{% endmaterialization %}


{% macro ecumene_new() -%}
    "{{ this.schema }}"."{{ this.identifier }}__new"
{%- endmacro %}


{% macro ecumene_view(query) %}
    {% do run_hooks(pre_hooks) if pre_hooks %}
    {% call statement('main') -%}
        create view {{ ecumene_new() }} as (
            {{ query }}
        )
    {%- endcall %}
    {{ return(ecumene_finish('view')) }}
{% endmacro %}


{% macro ecumene_finish(kind) %}
    {% do adapter.execute(ecumene_replace(this, ecumene_new(), kind), auto_begin=true) %}
    {% do run_hooks(post_hooks) if post_hooks %}
    {% do adapter.commit() %}
    {{ return({'relations': []}) }}
{% endmacro %}


{% macro ecumene_require_parents() %}
    {% set parents = [] %}
    {% for id in model.depends_on.nodes if id.startswith('model.') %}
        {% do parents.append(graph.nodes[id]) %}
    {% endfor %}
    {% do adapter.require_built(model, parents) %}
{% endmacro %}


{% macro ecumene_replace(relation, new, kind) %}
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
    insert into "{{ target.study }}__raw".builds values ('{{ model.unique_id }}')
    on conflict do nothing;
{% endmacro %}


{# The model's query lists what forbids publishing. If it finds nothing, all results go out. #}
{% materialization publish, adapter='ecumene' %}
    {% do ecumene_require_parents() %}
    {% set nodes = [] %}
    {% for name in ecumene_results() %}
        {% do nodes.append(graph.nodes['model.ecumene.' ~ name]) %}
    {% endfor %}
    {% set message = adapter.publish(nodes, compiled_code, ecumene_published_functions()) %}
    {% do store_raw_result('main', message=message, code='PUBLISH', rows_affected=nodes | length) %}
    {{ return({'relations': []}) }}
{% endmaterialization %}
