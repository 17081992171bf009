{# Every score's formula, as an aggregate over pairs. A zero denominator gives null. #}

{% macro ecumene_mae(estimate, observed) -%}
    avg(abs({{ estimate }} - {{ observed }}))
{%- endmacro %}


{% macro ecumene_mae_pct(estimate, observed) -%}
    100 * {{ ecumene_mae(estimate, observed) }} / nullif(avg({{ observed }}), 0)
{%- endmacro %}


{% macro ecumene_rmse(estimate, observed) -%}
    sqrt(avg(({{ estimate }} - {{ observed }}) ^ 2))
{%- endmacro %}


{% macro ecumene_bias(estimate, observed) -%}
    avg({{ estimate }} - {{ observed }})
{%- endmacro %}


{% macro ecumene_r2(estimate, observed) -%}
    1 - avg(({{ estimate }} - {{ observed }}) ^ 2) / nullif(var_pop({{ observed }}), 0)
{%- endmacro %}


{% macro ecumene_relative_error_pct(estimate, observed) -%}
    100 * ({{ estimate }} - {{ observed }}) / nullif({{ observed }}, 0)
{%- endmacro %}


{% macro ecumene_recall(hits, misses) -%}
    ({{ hits }})::float8 / nullif({{ hits }} + {{ misses }}, 0)
{%- endmacro %}


{% macro ecumene_precision(hits, false_alarms) -%}
    ({{ hits }})::float8 / nullif({{ hits }} + {{ false_alarms }}, 0)
{%- endmacro %}


{% macro ecumene_f1(hits, misses, false_alarms) -%}
    2 * ({{ hits }})::float8 / nullif(2 * ({{ hits }}) + {{ misses }} + {{ false_alarms }}, 0)
{%- endmacro %}


{% macro ecumene_figure_of_merit(hits, misses, false_alarms) -%}
    ({{ hits }})::float8 / nullif({{ hits }} + {{ misses }} + {{ false_alarms }}, 0)
{%- endmacro %}


{% macro ecumene_as_metrics(higher=[], lower=[], signed=[]) -%}
    cross join lateral (
        values
        {%- set comma = joiner(',') %}
        {%- for names, direction in [(higher, 'true'), (lower, 'false'), (signed, 'null')] %}
            {%- for name in names %}{{ comma() }}
            ('{{ name }}', {{ name }}::float8, {{ direction }}::boolean)
            {%- endfor %}
        {%- endfor %}
    ) as scores (metric, value, higher_is_better)
{%- endmacro %}
