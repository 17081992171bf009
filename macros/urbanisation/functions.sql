{% macro urbanisation_functions() %}
    {{ cellwise(
        'people_of_degree',
        ['people', 'code'],
        'case when code = wanted then people else 0 end',
        'wanted integer'
    ) }}
{% endmacro %}

{# The name of a level 1 degree of urbanisation. #}
{% macro degree_name(code) -%}
    (array['rural', 'urban cluster', 'urban centre'])[{{ code }}]
{%- endmacro %}
