with areas as (
    select
        sums.zone_id,
        sum(sums.total) as m2,
        sum(sums.cells) as cells
    from {{ ref('stg_land_use_plan') }}
    inner join {{ ref('stg_cell_areas') }} on grid_id = 'study'
    cross join lateral zone_sums(rast, 'study', level, tile_x, tile_y) as sums
    group by sums.zone_id
),

-- A region too small to hold a cell's centre takes the mean cell, so that its demand is refused.
measured as (
    select
        anchors.*,
        coalesce(m2 / cells, (select avg(known.m2 / known.cells) from areas as known)) as cell_m2
    from {{ ref('int_land_use_anchors') }} as anchors
    left join areas using (zone_id)
),

spans as (
    select
        *,
        amount * coalesce(unit_m2 / cell_m2, 1) as to_amount,
        lag(amount * coalesce(unit_m2 / cell_m2, 1)) over by_year as from_amount,
        lag(year) over by_year as from_year
    from measured
    window by_year as (partition by scenario, zone_id, class order by year)
)

select
    steps.scenario,
    steps.year,
    starts.zone_id,
    starts.class,
    starts.amount as start_amount,
    spans.from_amount
    + (spans.to_amount - spans.from_amount) * (steps.year - spans.from_year)
    / (spans.year - spans.from_year) as amount,
    spans.unit_m2 is not null as is_from_area,
    starts.cell_m2 / 1e6 as cell_km2
from {{ ref('stg_land_use_steps') }} as steps
inner join measured as starts on steps.scenario = starts.scenario and steps.start >= starts.year
left join spans
    on
        (spans.scenario, spans.zone_id) = (steps.scenario, starts.zone_id)
        and starts.class = spans.class
        and steps.year > spans.from_year
        and steps.year <= spans.year
