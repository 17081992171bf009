with methods as (
    select
        method,
        (row_number() over (order by min(position)))::integer as position,
        array_agg(year order by year) as years,
        max(year) filter (where basis = 'census') as latest_year,
        coalesce(array_agg(year order by year) filter (where basis = 'projected'), '{}') as projected_years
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
),

chosen as (
    select
        method,
        case
            when claims.is_named then 'study'
            when ranks.rank is not null then 'validation'
            when claims.is_auto then 'auto'
            else 'position'
        end as chosen_by
    from methods
    inner join {{ ref('stg_method_claims') }} as claims using (method)
    left join ranks using (method)
    order by claims.is_named desc, ranks.rank asc, claims.is_auto desc, methods.position desc
    limit 1
)

select
    method,
    methods.position,
    methods.years,
    methods.latest_year,
    chosen.chosen_by is not null as is_default,
    methods.projected_years,
    chosen.chosen_by
from methods
left join chosen using (method)
