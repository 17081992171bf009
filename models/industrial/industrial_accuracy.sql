with matrices as (
    select
        design,
        area,
        sum(cells)::integer as cells,
        {% for name, reference, predicted in [
            ('hits', 'industrial', 'industrial'),
            ('misses', 'industrial', 'non_industrial'),
            ('false_alarms', 'non_industrial', 'industrial'),
            ('rejections', 'non_industrial', 'non_industrial'),
        ] %}
            sum(cells::float8) filter (
                where reference = '{{ reference }}' and predicted = '{{ predicted }}'
            ) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('industrial_confusion') }}
    group by design, area
)

select
    design,
    area,
    cells,
    {{ share_right('hits + rejections', 'misses + false_alarms') }} as overall_accuracy,
    {{ cohens_kappa('hits', 'misses', 'false_alarms', 'rejections') }} as kappa,
    {{ share_right('hits', 'misses') }} as producers_industrial,
    {{ share_right('hits', 'false_alarms') }} as users_industrial,
    {{ share_right('rejections', 'false_alarms') }} as producers_non_industrial,
    {{ share_right('rejections', 'misses') }} as users_non_industrial
from matrices
