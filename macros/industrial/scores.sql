{# Scores of a two-class confusion matrix, from its counts as float8. None is an aggregate. #}

{% macro cohens_kappa(hits, misses, false_alarms, rejections) -%}
    2 * ({{ hits }} * {{ rejections }} - {{ misses }} * {{ false_alarms }}) / nullif(
        ({{ hits }} + {{ false_alarms }}) * ({{ false_alarms }} + {{ rejections }})
        + ({{ hits }} + {{ misses }}) * ({{ misses }} + {{ rejections }}),
        0
    )
{%- endmacro %}


{# Pearson's r of two maps of 0 and 1. #}
{% macro binary_correlation(hits, misses, false_alarms, rejections) -%}
    ({{ hits }} * {{ rejections }} - {{ misses }} * {{ false_alarms }}) / nullif(sqrt(
        ({{ hits }} + {{ false_alarms }}) * ({{ false_alarms }} + {{ rejections }})
        * ({{ hits }} + {{ misses }}) * ({{ misses }} + {{ rejections }})
    ), 0)
{%- endmacro %}


{# Rounded, because cover that is exact on paper comes with rounding. #}
{% macro industrial_level(share_pct) -%}
    case
        when round({{ share_pct }}::numeric, 6) < 10 then 'low'
        when round({{ share_pct }}::numeric, 6) <= 20 then 'medium'
        when {{ share_pct }} is not null then 'high'
    end
{%- endmacro %}
