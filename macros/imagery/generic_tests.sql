{% test ecumene_scored_on_every_test_cell(model) %}
    select fits.model
    from {{ ref('int_imagery_fits') }} as fits
    left join {{ model }} as accuracy using (model)
    where accuracy.cells is distinct from (
        select sum(cells) from {{ ref('imagery_patches') }} where split = 'test'
    )
{% endtest %}
