{# Every score's formula, as an aggregate over pairs. A zero denominator gives null. #}

{% macro mae(estimate, observed) -%}
    avg(abs({{ estimate }} - {{ observed }}))
{%- endmacro %}


{% macro mae_pct(estimate, observed) -%}
    100 * {{ mae(estimate, observed) }} / nullif(avg({{ observed }}), 0)
{%- endmacro %}


{% macro rmse(estimate, observed) -%}
    sqrt(avg(({{ estimate }} - {{ observed }}) ^ 2))
{%- endmacro %}


{# Positive is an overestimate. #}
{% macro bias(estimate, observed) -%}
    avg({{ estimate }} - {{ observed }})
{%- endmacro %}


{# The coefficient of determination: below 0 if the observed mean would have done better. #}
{% macro r2(estimate, observed) -%}
    1 - avg(({{ estimate }} - {{ observed }}) ^ 2) / nullif(var_pop({{ observed }}), 0)
{%- endmacro %}


{# Not an aggregate. Positive is an overestimate. #}
{% macro relative_error_pct(estimate, observed) -%}
    100 * ({{ estimate }} - {{ observed }}) / nullif({{ observed }}, 0)
{%- endmacro %}


{# These four are not aggregates: they take counts of cells. #}
{% macro recall(hits, misses) -%}
    ({{ hits }})::float8 / nullif({{ hits }} + {{ misses }}, 0)
{%- endmacro %}


{% macro precision(hits, false_alarms) -%}
    ({{ hits }})::float8 / nullif({{ hits }} + {{ false_alarms }}, 0)
{%- endmacro %}


{% macro f1(hits, misses, false_alarms) -%}
    2 * ({{ hits }})::float8 / nullif(2 * ({{ hits }}) + {{ misses }} + {{ false_alarms }}, 0)
{%- endmacro %}


{# Of change, so that land that stays as it was earns nothing. #}
{% macro figure_of_merit(hits, misses, false_alarms) -%}
    ({{ hits }})::float8 / nullif({{ hits }} + {{ misses }} + {{ false_alarms }}, 0)
{%- endmacro %}


{#
    A join that turns columns into rows of metric, value and higher_is_better.
    `signed` scores are best at 0, so neither direction is better.
#}
{% macro as_metrics(higher=[], lower=[], signed=[]) -%}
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
