with counts as (
    select
        model,
        year,
        zone as zone_id,
        {{ ecumene_degree_name('degree') }} as degree,
        {% for name in ecumene_pixel_categories() %}
            sum(cells * (category = {{ loop.index }})::integer)::bigint as {{ name }},
        {% endfor %}
        sum(scattered) filter (where category in (1, 3)) as observed_scattered,
        sum(scattered) filter (where category in (3, 5)) as simulated_scattered,
        sum(simulated_people) as simulated_people,
        sum(observed_people) as observed_people,
        sum(misplaced) as misplaced,
        sum(surplus) / nullif(sum(inhabited), 0) as mbe
    from {{ ref('int_land_use_tallies') }}
    group by model, year, grouping sets ((), zone, degree)
    having grouping(degree) = 1 or degree is not null
)

select
    model,
    year,
    zone_id,
    degree,
    {{ ecumene_pixel_categories() | join(', ') }},
    {{ ecumene_recall('h1 + h2', 'm1 + m2') }} as pa,
    {{ ecumene_precision('h1 + h2', 'f1 + f2') }} as ua,
    100 * {{ ecumene_recall('p', 'f2') }} as persistence_pct,
    {{ ecumene_recall('h1 + p', 'm1 + f2') }} as mp,
    {{ ecumene_figure_of_merit('h1', 'm1', 'f1') }} as figure_of_merit,
    h1 + m1 - h2 - m2 as observed_change,
    h1 + f1 - h2 - f2 as simulated_change,
    100 * (h1 + m1 - h2 - m2)::float8 / nullif(p + f2 + h2 + m2, 0) as observed_change_pct,
    100 * (h1 + f1 - h2 - f2)::float8 / nullif(p + f2 + h2 + m2, 0) as simulated_change_pct,
    100 * coalesce(observed_scattered, 0)::float8 / nullif(h1 + m1, 0) as observed_scattered_pct,
    100 * coalesce(simulated_scattered, 0)::float8 / nullif(h1 + f1, 0) as simulated_scattered_pct,
    observed_people,
    simulated_people,
    100 * observed_people / nullif(max(observed_people) over whole, 0) as observed_people_pct,
    100 * simulated_people / nullif(max(simulated_people) over whole, 0) as simulated_people_pct,
    {{ ecumene_degree_of_correspondence('misplaced', 'observed_people') }} as doc,
    mbe,
    100 * misplaced / nullif(max(misplaced) over whole, 0) as error_pct
from counts
-- The row for all regions together holds the greatest of each sum.
window whole as (partition by model, year)
