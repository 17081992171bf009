{% macro ecumene_urbanisation_functions() %}
    {{ ecumene_cellwise(
        'people_of_degree',
        ['people', 'code'],
        'case when code = wanted then people else 0 end',
        'wanted integer'
    ) }}
{% endmacro %}

{% macro ecumene_degree_name(code) -%}
    (array['rural', 'urban cluster', 'urban centre'])[{{ code }}]
{%- endmacro %}
