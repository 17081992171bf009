{# A level 2 code's first digit is its degree at level 1: 3 centre, 2 urban cluster, 1 rural. #}
{% macro urbanisation_functions() %}
    {{ cellwise('level1_codes', ['code'], 'floor(code / 10)') }}
    {{ cellwise(
        'people_of_degree',
        ['people', 'code'],
        'case when floor(code / 10) = wanted then people else 0 end',
        'wanted integer'
    ) }}
{% endmacro %}
