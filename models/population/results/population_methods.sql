with methods as (
    select
        method,
        (row_number() over (order by min(position)))::integer as position,
        array_agg(year order by year) as years,
        max(year) as latest_year
    from {{ ref('stg_population_maps') }}
    group by method
),

-- The first level of `validate_on` decides, in its latest year.
deciding as (
    select
        level,
        year
    from {{ ref('int_validation_zones') }}
    order by level_position asc, year desc
    limit 1
),

ranks as (
    select
        accuracy.method,
        accuracy.rank
    from {{ ref('population_accuracy') }} as accuracy
    inner join deciding on accuracy.level = deciding.level and accuracy.year = deciding.year
)

select
    methods.*,
    row_number() over (order by ranks.rank asc, methods.position desc) = 1 as is_default
from methods
left join ranks on methods.method = ranks.method
