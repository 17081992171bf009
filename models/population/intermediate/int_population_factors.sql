{% set totals %}
    (
        select method, year, level, zone_id, population as census
        from {{ ref('stg_population_maps') }}
        inner join {{ ref('stg_census') }} using (level, year)
    )
{% endset %}

{{ ecumene_zone_factors(totals, ref('int_population_weights'), ['method', 'year']) }}
