{#
    A piece is the part of a polygon in one tile: its runs of whole cells, and its edge cells with their
    shares. `cells`, `areas` and `people` are the WKB of tiles. `areas` is null where all cells have the
    area `even_area`, and `people` is null where the tile has none. If the cells hold people themselves,
    `of_people` is true, and a coastal cell is shared by its land.
#}
{% macro ecumene_zonal_piece_functions(prefix='') %}
    {% set tiles = 'cells bytea, areas bytea, even_area float8, people bytea, of_people boolean' %}
    {% set piece = 'starts integer[], lengths integer[], edge_cells integer[], area_shares float8[], people_shares float8[]' %}
    {% set is_plain = '(areas is null and people is null and not of_people)' %}
    {% set whole = prefix ~ 'run_cells(cells, areas, even_area, people, of_people, starts, lengths, null, null)' %}
    {% set edge = prefix ~ 'run_cells(cells, areas, even_area, people, of_people, edge_cells, null, area_shares, people_shares)' %}

    create or replace function {{ prefix }}run_values(wkb bytea, starts integer[], lengths integer[])
    returns float8[] language sql immutable parallel safe as $$
        select case when wkb is not null then st_dumpvalues({{ prefix }}extract_runs(wkb, starts, lengths), 1) end
    $$;

    -- Each cell's value, or null for nodata, with the share, area and people that the polygon has of it.
    create or replace function {{ prefix }}run_cells(
        {{ tiles }}, starts integer[], lengths integer[], area_shares float8[], people_shares float8[]
    ) returns table (value float8, share float8, area float8, persons float8)
    language sql immutable parallel safe as $$
        select
            nullif(value, 'NaN'),
            coalesce(case when of_people then people_share end, share, 1),
            coalesce(share, 1) * coalesce(area, even_area),
            coalesce(people_share, share, 1) * persons
        from (
            select
                unnest({{ prefix }}run_values(cells, starts, lengths)) as value,
                unnest({{ prefix }}run_values(areas, starts, lengths)) as area,
                unnest({{ prefix }}run_values(people, starts, lengths)) as persons,
                unnest(area_shares) as share,
                unnest(people_shares) as people_share
        ) as listed
    $$;

    -- Sums that add up over pieces, in a few rows. All but `extent` leave out nodata.
    create or replace function {{ prefix }}piece_sums({{ tiles }}, {{ piece }}) returns table (
        extent float8, known float8, total float8, moment float8, squares float8, minimum float8, maximum float8,
        known_people float8, people_moment float8
    ) language sql immutable parallel safe as $$
        {% for cells, condition in [(edge, 'not ' ~ is_plain), (whole, 'areas is not null')] %}
        select
            sum(area), sum(area) filter (where value is not null), sum(share * value),
            sum(area * value), sum(area * value * value), min(value), max(value),
            sum(persons) filter (where value is not null), sum(persons * value)
        from {{ cells }}
        where {{ condition }}
        union all
        {% endfor %}
        -- The same for the edge, where the shares are the only weights.
        select
            even_area * sum(share), even_area * sum(share) filter (where value is not null), sum(share * value),
            even_area * sum(share * value), even_area * sum(share * value * value), min(value), max(value), null, null
        from (
            select
                nullif(unnest({{ prefix }}run_values(cells, edge_cells, null)), 'NaN') as value,
                unnest(area_shares) as share
        ) as listed
        where {{ is_plain }}
        union all
        -- Whole cells of one area need no weights, so PostGIS can add them up, which is much faster.
        select
            even_area * (select sum(length) from unnest(lengths) as length), even_area * count, sum,
            even_area * sum, even_area * count * (stddev * stddev + mean * mean), min, max, null, null
        from {{ prefix }}run_stats(cells, starts, lengths)
        where areas is null
        union all
        select null, null, null, null, null, null, null, sum(persons), sum(persons * value)
        from (
            select
                unnest({{ prefix }}run_values(people, starts, lengths)) as persons,
                unnest({{ prefix }}run_values(cells, starts, lengths)) as value
        ) as listed
        where areas is null and people is not null and persons > 0 and value <> 'NaN'
    $$;

    create or replace function {{ prefix }}piece_classes({{ tiles }}, {{ piece }})
    returns table (class integer, known float8, known_people float8)
    language sql immutable parallel safe as $$
        select value::integer, sum(area), sum(persons)
        from (select * from {{ whole }} union all select * from {{ edge }}) as listed
        where value is not null
        group by value
    $$;

    -- The WKB of a tile that is not stored.
    create or replace function {{ prefix }}blank_tile(size integer, fill real) returns bytea
    language sql immutable parallel safe as $$
        select st_asbinary(st_addband(st_makeemptyraster(size, size, 0, 0, 1), '32BF'::text, fill))
    $$;
{% endmacro %}


{% macro ecumene_zonal_statistics(whole_area) -%}
    sum(total) as sum,
    least(greatest(sum(moment) / nullif(sum(known), 0), min(minimum)), max(maximum)) as mean,
    min(minimum) as min,
    max(maximum) as max,
    case
        when min(minimum) = max(maximum) then 0
        when sum(known) > 0 then sqrt(greatest(sum(squares) / sum(known) - (sum(moment) / sum(known)) ^ 2, 0))
    end as stddev,
    coalesce(round((100 * sum(known) / nullif({{ whole_area }}, 0))::numeric, 9), 0)::float8 as known_pct,
    sum(people_moment) / nullif(sum(known_people), 0) as people_mean
{%- endmacro %}


{% macro ecumene_zonal_classes(polygon, has_people) -%}
    sum(known) / 1e6 as area_km2,
    100 * sum(known) / sum(sum(known)) over ({{ 'partition by ' ~ polygon if polygon }}) as share_pct,
    case when {{ has_people }} then coalesce(sum(known_people), 0) end as people
{%- endmacro %}
