{# Scores of a two-class confusion matrix, from its counts as float8. None is an aggregate. #}

{% macro ecumene_cohens_kappa(hits, misses, false_alarms, rejections) -%}
    2 * ({{ hits }} * {{ rejections }} - {{ misses }} * {{ false_alarms }}) / nullif(
        ({{ hits }} + {{ false_alarms }}) * ({{ false_alarms }} + {{ rejections }})
        + ({{ hits }} + {{ misses }}) * ({{ misses }} + {{ rejections }}),
        0
    )
{%- endmacro %}


{% macro ecumene_binary_correlation(hits, misses, false_alarms, rejections) -%}
    ({{ hits }} * {{ rejections }} - {{ misses }} * {{ false_alarms }}) / nullif(sqrt(
        ({{ hits }} + {{ false_alarms }}) * ({{ false_alarms }} + {{ rejections }})
        * ({{ hits }} + {{ misses }}) * ({{ misses }} + {{ rejections }})
    ), 0)
{%- endmacro %}


{% macro ecumene_industrial_level(share_pct) -%}
    case
        when round({{ share_pct }}::numeric, 6) < 10 then 'low'
        when round({{ share_pct }}::numeric, 6) <= 20 then 'medium'
        when {{ share_pct }} is not null then 'high'
    end
{%- endmacro %}
