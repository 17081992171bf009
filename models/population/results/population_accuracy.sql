with scores as (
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
    from {{ ref('int_validation_zones') }}
    group by method, year, level
)

select
    *,
    -- Methods that differ only by float32's rounding share a rank.
    (rank() over (partition by year, level order by mae::real))::integer as rank
from scores
