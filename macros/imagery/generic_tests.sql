{% test ecumene_scored_on_the_same_test_cells(model) %}
    with tested as (
        select sum(cells) as cells from {{ ref('imagery_patches') }} where split = 'test'
    )

    select fits.model
    from {{ ref('int_imagery_fits') }} as fits
    left join {{ model }} as accuracy using (model)
    cross join {{ ref('int_imagery_plan') }} as plan
    cross join tested
    where accuracy.cells > tested.cells or accuracy.cells is distinct from case
        when cardinality(plan.rival_layers) = 0 then tested.cells
        else (select min(cells) from {{ model }})
    end
{% endtest %}
