{% set totals %}
    (
        select scenario, year, level, zone_id, population as census
        from {{ ref('growth_demand') }} cross join {{ growth_plan() }} as plan
    )
{% endset %}

{{ zone_factors(totals, growth_weights(), ['scenario', 'year']) }}
