with models as (
    select distinct
        overlays.reference,
        overlays.year,
        bits.key as model,
        bits.value::integer as bit
    from {{ ref('growth_overlays') }} as overlays, jsonb_each_text(overlays.models) as bits
),

outcomes as (
    select
        reference,
        year,
        model,
        zone_id,
        cells,
        code & bit > 0 as predicted,
        {{ ecumene_growth_in_reference() }} as seen,
        {{ ecumene_growth_was_open() }} as was_open
    from {{ ref('int_growth_counts') }}
    inner join models using (reference, year)
),

counts as (
    select
        reference,
        model,
        year,
        zone_id,
        {%- for name, outcome in [
            ('true_positives', 'predicted and seen'),
            ('false_negatives', 'seen and not predicted'),
            ('false_positives', 'predicted and not seen'),
            ('hits', 'was_open and predicted and seen'),
            ('misses', 'was_open and seen and not predicted'),
            ('false_alarms', 'was_open and predicted and not seen'),
        ] %}
            coalesce(sum(cells) filter (where {{ outcome }}), 0)::bigint as {{ name }},
        {%- endfor %}
        coalesce(sum(cells) filter (where not was_open and not seen), 0)::bigint as reverted_cells
    from outcomes
    group by reference, model, year, rollup (zone_id)
)

select
    counts.*,
    {{ ecumene_recall('true_positives', 'false_negatives') }} as recall,
    {{ ecumene_precision('true_positives', 'false_positives') }} as precision,
    {{ ecumene_f1('true_positives', 'false_negatives', 'false_positives') }} as f1,
    {{ ecumene_figure_of_merit('hits', 'misses', 'false_alarms') }} as figure_of_merit,
    -- Pontius and Millones (2011): together they are the misses and false alarms.
    abs(misses - false_alarms) as quantity_error,
    2 * least(misses, false_alarms) as allocation_error,
    case when model = 'forecast' then plan.hindsight end as hindsight
from counts
left join {{ ref('stg_growth_plan') }} as plan on true
