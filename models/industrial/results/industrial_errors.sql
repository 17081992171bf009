with shares as (
    select * from {{ ref('industrial_zones') }}
),

validated as (
    select * from {{ ref('int_validation_zones') }}
),

-- Each census year takes the latest industrial map that is not later.
years as (
    select
        censuses.year,
        max(maps.year) as map_year
    from (select distinct year from validated) as censuses
    inner join (select distinct year from shares) as maps
        on coalesce(censuses.year >= maps.year, true)
    group by censuses.year
),

zones as (
    select
        validated.*,
        20 * width_bucket(round(shares.industrial_pct::numeric, 6), array[20, 40, 60, 80.0])
            as from_pct,
        sum(validated.census) over (
            partition by validated.method, validated.year, validated.level
        ) as everyone
    from validated
    inner join years on validated.year = years.year
    inner join shares
        on
            validated.level = shares.level
            and validated.zone_id = shares.zone_id
            and years.map_year is not distinct from shares.year
)

select
    method,
    year,
    level,
    from_pct,
    from_pct + 20 as to_pct,
    count(*)::integer as zones,
    sum(census) as people,
    100 * sum(census) / nullif(max(everyone), 0) as people_pct,
    avg(relative_error_pct) as mean_relative_error_pct,
    {{ ecumene_mae_pct('estimate', 'census') }} as mae_pct
from zones
where from_pct is not null
group by method, year, level, from_pct
