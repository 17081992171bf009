-- By duality, an allocation has the greatest total utility if it meets every demand, and there are
-- prices at which no cell would rather hold another class. Both are read from the stored maps.
-- Classes without a demand compete freely, so they must share one price.
with allocation as (
    select
        *,
        min(shadow_price) filter (where demanded_cells is null) over region as free_price,
        1e-6 + 1e-9 * max(abs(shadow_price)) over region as rounding
    from {{ ref('land_use_allocation') }}
    window region as (partition by scenario, year, zone_id)
)

select * from allocation
where
    cells <> demanded_cells
    or (cells > 0 and (regret <= rounding) is not true)
    or (demanded_cells is null and shadow_price <> free_price)
