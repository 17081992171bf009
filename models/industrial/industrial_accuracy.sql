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
    (hits + rejections) / cells as overall_accuracy,
    {{ cohens_kappa('hits', 'misses', 'false_alarms', 'rejections') }} as kappa,
    {{ recall('hits', 'misses') }} as producers_industrial,
    {{ precision('hits', 'false_alarms') }} as users_industrial,
    {{ recall('rejections', 'false_alarms') }} as producers_non_industrial,
    {{ precision('rejections', 'misses') }} as users_non_industrial
from matrices
