{#
    Agreement between maps on one grid, at many window sizes (Costanza 1989).

    At size w, maps are summed into blocks of w × w cells. Every score here follows from the maps'
    totals and their "gap": Σ |one − other| over those blocks. A Python model measures the gaps,
    which SQL would take a hundred passes for:

        from ecumene.windows import whole_grid, window_gaps, zones_of

        pairs = {"ghs_pop": (session.reader(tiles, layer), TileReader(...))}  # estimate, observed
        zonings = {"everywhere": whole_grid, "zone": zones_of(session, level, grid_id)}
        return window_gaps(pairs, range(1, 101), zonings)

    Its rows are pair, zoning, area, size, gap, estimate, observed. Keys are any hashable values,
    nodata counts as 0, and a zoning is any function that labels a window's cells. SQL scores them:

        select pair, area, size, {{ ecumene_degree_of_correspondence('gap', 'observed') }} as doc from gaps

        select pair, area, {{ ecumene_window_mean('doc', 'size') }} as wdoc from scores group by 1, 2

    A zero denominator gives null.
#}

{% macro ecumene_degree_of_correspondence(gap, observed) -%}
    1 - {{ gap }} / 2 / nullif({{ observed }}, 0)
{%- endmacro %}


{% macro ecumene_window_hits(observed_change, simulated_change, gap) -%}
    ({{ observed_change }} + {{ simulated_change }} - {{ gap }}) / 2
{%- endmacro %}


{% macro ecumene_window_overlap(estimate, observed, gap) -%}
    ({{ estimate }} + {{ observed }} - {{ gap }}) / 2
{%- endmacro %}


{% macro ecumene_window_mean(score, size, k=0.1) -%}
    {%- set weight = 'exp(-least(' ~ k ~ ' * (' ~ size ~ ' - 1), 500)::float8)' -%}
    sum(({{ score }}) * {{ weight }}) / sum({{ weight }}) filter (where ({{ score }}) is not null)
{%- endmacro %}
