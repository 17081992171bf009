{{ config(indexes=[{'columns': ['row_id']}, {'columns': ['level', 'zone_id']}]) }}

with chosen as (
    select method from {{ ref('population_methods') }}
    where is_default
),

names as (
    select
        group_name,
        row_number() over (order by group_name) as position
    from {{ ref('group_ledger') }}
    group by group_name
),

-- Zones are put in order before they have a row for each group, as numbers sort far faster than names.
places as (
    select
        level,
        year,
        zone_id,
        counted_pct,
        row_number() over (order by level, year, zone_id) as place
    from {{ ref('zone_estimates') }}
    inner join chosen using (method)
),

estimates as (
    select
        method,
        year,
        level,
        zone_id,
        null as group_name,
        0 as position,
        zones.estimate,
        intervals.lower,
        intervals.upper,
        zones.basis
    from {{ ref('zone_estimates') }} as zones
    inner join chosen using (method)
    left join {{ ref('population_intervals') }} as intervals using (method, year, level, zone_id)

    union all

    select
        method,
        year,
        level,
        zone_id,
        group_name,
        names.position,
        zones.estimate,
        intervals.lower,
        intervals.upper,
        zones.basis
    from {{ ref('zone_groups') }} as zones
    inner join chosen using (method)
    inner join names using (group_name)
    left join {{ ref('group_intervals') }} as intervals using (method, year, level, zone_id, group_name)
)

select
    (row_number() over (order by places.place, estimates.position))::integer as row_id,
    level,
    zone_id,
    year,
    estimates.group_name,
    estimates.estimate,
    estimates.lower,
    estimates.upper,
    coalesce(rounded.groups[estimates.position]::bigint, rounded.whole) as whole,
    estimates.basis,
    estimates.method,
    places.counted_pct
from estimates
inner join places using (level, year, zone_id)
left join {{ ref('int_summary_whole') }} as rounded using (level, year, zone_id)
