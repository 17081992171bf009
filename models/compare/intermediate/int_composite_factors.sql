{% set totals %}
    (
        select year, level, zone_id, population as census
        from {{ ref('stg_compare_composite') }} as plan
        inner join {{ ref('stg_census') }} using (level, year)
    )
{% endset %}

{{ ecumene_zone_factors(totals, ref('int_composite_weights'), ['year']) }}
