with zones as (
    select distinct on (scored.method, scored.year, scored.level, scored.zone_id)
        scored.*,
        degrees.degree
    from {{ ref('int_validation_zones') }} as scored
    inner join {{ ref('zone_urbanisation') }} as degrees
        on scored.level = degrees.level and scored.zone_id = degrees.zone_id
    -- The degree of that year or the latest before it; failing those, the first after it.
    order by
        scored.method, scored.year, scored.level, scored.zone_id,
        degrees.year > scored.year, abs(degrees.year - scored.year)
)

select
    method,
    year,
    level,
    degree,
    count(*)::integer as zones,
    sum(census) as census,
    {{ ecumene_mae('estimate', 'census') }} as mae,
    {{ ecumene_mae_pct('estimate', 'census') }} as mae_pct,
    {{ ecumene_rmse('estimate', 'census') }} as rmse,
    {{ ecumene_bias('estimate', 'census') }} as bias,
    {{ ecumene_r2('estimate', 'census') }} as r2
from zones
group by method, year, level, degree
