select distinct level
from {{ source('ecumene', 'zone_cover') }}
where grid_id = 'study:reach'
