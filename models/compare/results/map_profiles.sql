-- A cell is above a threshold in both maps if the lower of its two densities is.
with sides as (
    select
        bins.map,
        bins.resolution,
        each_side.side,
        each_side.high,
        sum(bins.cells) as cells
    from {{ ref('int_compare_bins') }} as bins
    cross join
        lateral (
            values
            ('map', bins.high),
            ('reference', bins.reference_high),
            ('both', least(bins.high, bins.reference_high))
        ) as each_side (side, high)
    where bins.pairing = 'density'
    group by bins.map, bins.resolution, each_side.side, each_side.high
),

counts as (
    select
        map,
        resolution,
        threshold,
        {% for side in ['map', 'reference', 'both'] %}
            sum(cells * (side = '{{ side }}' and high > threshold)::integer) as in_{{ side }},
        {% endfor %}
        sum(cells) filter (where side = 'map') as cells
    from sides
    cross join {{ ref('stg_compare_thresholds') }}
    group by map, resolution, threshold
)

select
    map,
    resolution,
    threshold,
    in_both::bigint as true_positives,
    (in_map - in_both)::bigint as false_positives,
    (in_reference - in_both)::bigint as false_negatives,
    (cells - in_map - in_reference + in_both)::bigint as true_negatives,
    {{ ecumene_binary_scores('cells', 'in_map', 'in_reference', 'in_both') }}
from counts
