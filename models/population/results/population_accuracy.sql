with zones as (
    select * from {{ ref('int_validation_zones') }}
),

scores as (
    select
        method,
        year,
        level,
        count(*)::integer as zones,
        {{ ecumene_mae('estimate', 'census') }} as mae,
        {{ ecumene_mae_pct('estimate', 'census') }} as mae_pct,
        {{ ecumene_rmse('estimate', 'census') }} as rmse,
        {{ ecumene_bias('estimate', 'census') }} as bias,
        {{ ecumene_r2('estimate', 'census') }} as r2
    from zones
    group by method, year, level
),

ranked as (
    select
        *,
        -- Methods that differ only by float32's rounding share a rank.
        (rank() over (partition by year, level order by mae::real))::integer as rank
    from scores
),

losses as (
    select
        method,
        year,
        level,
        abs(zones.estimate - zones.census) - first_value(abs(zones.estimate - zones.census)) over (
            partition by year, level, zones.zone_id order by ranked.rank, method
        ) as loss
    from zones
    inner join ranked using (method, year, level)
),

-- A method ties if it trails the best by at most two standard errors, zone by zone.
compared as (
    select
        method,
        year,
        level,
        avg(loss) <= 2 * stddev_pop(loss) / sqrt(count(*)) as is_close
    from losses
    group by method, year, level
)

select
    ranked.*,
    ranked.rank = 1 or compared.is_close as ties_with_best
from ranked
inner join compared using (method, year, level)
