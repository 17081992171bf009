{# Scores from sums and histograms (Fries et al. 2021). A zero denominator gives null. #}

{# Σ(G − mean G)². Of a flat reference only rounding is left, and that counts as nothing. #}
{% macro variation(cells, total, squares) -%}
    case
        when {{ squares }} - {{ total }} ^ 2 / {{ cells }} > 1e-11 * {{ squares }}
            then {{ squares }} - {{ total }} ^ 2 / {{ cells }}
    end
{%- endmacro %}


{# Σ(kM − G)², from ΣM², ΣG² and Σ(M − G)². #}
{% macro rescaled_squared_error(k, estimate_squares, reference_squares, squared_error) -%}
    {{ k }} * {{ squared_error }} + ({{ k }} - 1) * ({{ k }} * {{ estimate_squares }} - {{ reference_squares }})
{%- endmacro %}


{# The columns accuracy, recall and precision, from counts of cells. #}
{% macro binary_scores(cells, in_map, in_reference, in_both) -%}
    1 - ({{ in_map }} + {{ in_reference }} - 2 * {{ in_both }}) / {{ cells }} as accuracy,
    {{ recall(in_both, in_reference ~ ' - ' ~ in_both) }} as recall,
    {{ precision(in_both, in_map ~ ' - ' ~ in_both) }} as precision
{%- endmacro %}


{#
    In a bin of `cells` that hold `people`, the Pareto number if the bin has a cell i at which
    (n − i + 1) / n is below the cumulative share of people. Its cells are taken to be alike.
    Over a map's bins, the largest is that of the first such cell.
#}
{% macro pareto_candidate(cells, people, cells_before, people_before, all_cells, all_people) -%}
    (
        select 100 * ({{ all_cells }} - {{ cells_before }} - nth + 1) / {{ all_cells }}
        from greatest(1, 1 + floor(
            1e-9 + (1 - ({{ cells_before }} - 1) / {{ all_cells }} - {{ people_before }} / nullif({{ all_people }}, 0))
            / (1 / {{ all_cells }} + {{ people }} / {{ cells }} / nullif({{ all_people }}, 0))
        )) as nth
        where nth <= {{ cells }} and {{ all_people }} > 0
    )
{%- endmacro %}


{# The power of 1.2 at or below a bin's lower edge, or 0 below the first. #}
{% macro power_below(low) -%}
    case when {{ low }} > 0 then 1.2::float8 ^ floor(ln({{ low }}) / ln(1.2) + 1e-9) else 0 end
{%- endmacro %}


{# The power of 1.2 that ends the bin begun by `power_below`. #}
{% macro power_above(from_power) -%}
    greatest(1.2 * {{ from_power }}, 1.2::float8 ^ -38)
{%- endmacro %}

{# Whether a zone has enough of a point reference for its figures to be published. #}
{% macro is_shown(zone_id) -%}
    ({{ zone_id }} is null or {{ zone_id }} not in (select withheld.zone_id from {{ ref('compare_withheld') }} as withheld))
{%- endmacro %}
