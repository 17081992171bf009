{% set totals %}
    (
        select year, level, zone_id, population as census
        from {{ records('compare.composite', 'level text, year integer') }} as plan
        inner join {{ source('raw', 'census') }} using (level, year)
    )
{% endset %}

{{ zone_factors(totals, ref('composite_weights'), ['year']) }}
