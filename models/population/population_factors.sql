{% set totals %}
    (
        select method, year, level, zone_id, population as census
        from {{ ref('population_plan') }}
        inner join {{ source('raw', 'census') }} using (level, year)
    )
{% endset %}

{{ zone_factors(totals, ref('population_weights'), ['method', 'year']) }}
