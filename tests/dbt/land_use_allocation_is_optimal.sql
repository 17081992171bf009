-- By duality, an allocation has the greatest total utility if it meets every demand, and there are
-- prices at which no cell would rather hold another class. Both are read from the stored maps.
with allocation as (
    select
        *,
        1e-6 + 1e-9 * max(abs(shadow_price)) over (partition by scenario, year, zone_id) as rounding
    from {{ ref('land_use_allocation') }}
)

select * from allocation
where cells <> demanded_cells or (cells > 0 and (regret <= rounding) is not true)
