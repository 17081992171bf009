{% test ecumene_one_row_per(model, key) %}
    select {{ key | join(', ') }} from {{ model }} group by {{ key | join(', ') }} having count(*) > 1
{% endtest %}


{% test ecumene_balanced(model) %}
    select * from {{ model }} where {{ ecumene_is_unbalanced() }}
{% endtest %}
