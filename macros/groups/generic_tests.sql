{% test ecumene_groups_sum_to_total(model) %}
    select *
    from (
        select method, year, level, zone_id, sum(estimate) as groups from {{ model }} group by 1, 2, 3, 4
    ) as sums
    inner join {{ ref('zone_estimates') }} using (method, year, level, zone_id)
    where abs(groups - estimate) > 1e-6 * estimate + 1e-6
{% endtest %}
