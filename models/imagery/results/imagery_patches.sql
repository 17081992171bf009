with patches as (
    select * from {{ ref('int_imagery_patch_labels') }}
),

-- The test area has no say in the bounds, so it cannot sway which patches train.
bounds as (
    select
        -- Where a few patches hold most buildings, the mean alone would leave `medium` empty.
        least(avg(built_share), percentile_cont(0.6) within group (order by built_share)) as middle,
        percentile_cont(0.75) within group (order by built_share) as upper_quartile
    from patches
    where not in_test_area
),

stratified as (
    select
        patches.*,
        case
            when built_share > upper_quartile then 'high'
            when built_share > middle then 'medium'
            else 'low'
        end as stratum
    from patches
    cross join bounds
),

-- A patch among training patches looks like them, and would flatter a network. So patches are
-- dealt to the splits in square blocks, of a side that gives at least 20.
placed as (
    select
        stratified.*,
        patch_x / block.side as block_x,
        patch_y / block.side as block_y
    from stratified
    cross join (
        select greatest(floor(sqrt(count(*) / 20.0)), 1)::integer as side
        from patches
        where not in_test_area
    ) as block
),

-- Blocks of like density make a hand, with one block for each place in `splits`.
hands as (
    select
        block_x,
        block_y,
        plan.seed,
        plan.splits,
        (row_number() over (order by -sum(built_share * cells), block_y, block_x) - 1)
        / cardinality(plan.splits) as hand
    from placed
    cross join {{ ref('int_imagery_plan') }} as plan
    where not in_test_area
    group by block_x, block_y, plan.seed, plan.splits
),

dealt as (
    select
        block_x,
        block_y,
        splits[
            row_number() over (partition by hand order by md5(concat_ws(' ', seed, block_x, block_y)))
        ] as split
    from hands
)

select
    patch_x,
    patch_y,
    in_test_area,
    cells,
    100 * built_share as built_pct,
    stratum,
    case when in_test_area then 'test' else dealt.split end as split,
    lonlat_outline(
        st_makeenvelope(
            west + patch_width * patch_x,
            north - patch_height * (patch_y + 1),
            west + patch_width * (patch_x + 1),
            north - patch_height * patch_y
        ),
        srid,
        wkt
    )::geometry (polygon, 4326) as geom
from placed
left join dealt using (block_x, block_y)
cross join {{ ref('int_imagery_plan') }}
