with zones as (
    select
        *,
        least(floor(round(relative_error_pct::numeric, 3) / 25) * 25, 100) as from_pct
    from {{ ref('int_validation_zones') }}
    where relative_error_pct is not null
),

bands as (
    select
        totals.*,
        generate_series(-100, 100, 25) as from_pct
    from (
        select
            method,
            year,
            level,
            sum(census) as everyone
        from zones
        group by method, year, level
    ) as totals
)

select
    bands.method,
    bands.year,
    bands.level,
    bands.from_pct,
    nullif(bands.from_pct, 100) + 25 as to_pct,
    count(zones.zone_id)::integer as zones,
    coalesce(sum(zones.census), 0) as people,
    100 * coalesce(sum(zones.census), 0) / bands.everyone as people_pct
from bands
left join zones using (method, year, level, from_pct)
group by bands.method, bands.year, bands.level, bands.from_pct, bands.everyone
