with scores as (
    select
        method,
        year,
        level,
        count(*)::integer as zones,
        {{ mae('estimate', 'census') }} as mae,
        {{ mae_pct('estimate', 'census') }} as mae_pct,
        {{ rmse('estimate', 'census') }} as rmse,
        {{ bias('estimate', 'census') }} as bias,
        {{ r2('estimate', 'census') }} as r2
    from {{ ref('validation_zones') }}
    group by method, year, level
)

select
    *,
    -- Methods that differ only by float32's rounding share a rank.
    (rank() over (partition by year, level order by mae::real))::integer as rank
from scores
