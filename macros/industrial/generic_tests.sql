{% test ecumene_mostly_untrained(model) %}
    select * from {{ model }}
    where training_cells > 0.3 * labelled_cells or training_cells + test_cells > labelled_cells
{% endtest %}


{% test ecumene_evenly_tested(model) %}
    select design, area from {{ model }}
    group by design, area
    having 2 * sum(cells) filter (where reference = 'industrial') <> sum(cells)
{% endtest %}
