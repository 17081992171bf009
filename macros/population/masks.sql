{# The tile of a map's `mask` or `exclude`. Land that was built after the map's year is open land. #}
{% macro as_known(role) -%}
    case
        when maps.{{ role }}_holds_years and {{ role }}s.rast is not null
            then standing({{ role }}s.rast, maps.year)
        else {{ role }}s.rast
    end
{%- endmacro %}


{% macro mask_functions() %}
    {{ cellwise('standing', ['built'], 'case when built <= by_year then built else 0 end', 'by_year integer') }}
{% endmacro %}
