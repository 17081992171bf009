select
    layers.layer,
    layers.year,
    layers.kind,
    listed.has_classes,
    layers.fill,
    methods.method as people_method,
    listed.people_year,
    layers.origin = 'method' as is_method
from {{ ref('stg_zonal_layers') }} as listed
inner join {{ ref('stg_layers') }} as layers using (layer_id)
left join {{ ref('population_methods') }} as methods on methods.is_default
