{% macro ecumene_pixel_categories() %}
    {{ return(['m1', 'm2', 'h1', 'h2', 'f1', 'f2', 'p', 'r']) }}
{% endmacro %}
