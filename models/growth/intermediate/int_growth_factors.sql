{% set totals %}
    (
        select scenario, year, level, zone_id, population as census
        from {{ ref('growth_demand') }} cross join {{ ref('stg_growth_plan') }} as plan
        where population is not null
    )
{% endset %}

{{ ecumene_zone_factors(totals, ecumene_growth_weights(), ['scenario', 'year']) }}
