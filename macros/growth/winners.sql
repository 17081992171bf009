{% macro ecumene_growth_winners(candidates) -%}
    {% set ahead = '(steps.years[steps.step + 1] - steps.origin)' %}
    (
        select
            array_agg(tile_x) as xs,
            array_agg(tile_y) as ys,
            array_agg(cell) as cells,
            array_agg(draw) as draws
        from (
            select pool.tile_x, pool.tile_y, cell, draw
            from {{ candidates }} as pool, unnest(
                pool.cells, pool.scores, pool.distances, pool.draws,
                pool.lights[
                    ({{ ahead }} - 1) * cardinality(pool.cells) + 1:{{ ahead }} * cardinality(pool.cells)
                ]
            ) as candidate (cell, score, distance, draw, light)
            where
                (pool.zone_id, pool.role, pool.origin) = (steps.zone_id, steps.model, steps.origin)
                -- NOT IN is always hashed here, where an anti-join might be a nested loop.
                and draw not in (select unnest(steps.taken))
            order by score * coalesce(light, 1) desc, distance, draw
            limit steps.quotas[steps.step + 1]
        ) as best
    )
{%- endmacro %}
