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

shuffled as (
    select
        *,
        row_number() over (
            partition by in_test_area, stratum
            order by md5(concat_ws(' ', seed, patch_x, patch_y))
        ) as turn
    from stratified
    cross join {{ ref('int_imagery_plan') }}
)

select
    patch_x,
    patch_y,
    in_test_area,
    cells,
    100 * built_share as built_pct,
    stratum,
    case
        when in_test_area or not trains then 'test'
        when has_test_area then (array['train', 'train', 'validation', 'train'])[turn % 4 + 1]
        else (array['train', 'train', 'validation', 'test', 'train'])[turn % 5 + 1]
    end as split,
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
from shuffled
