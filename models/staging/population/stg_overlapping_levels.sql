select distinct level
from {{ source('raw', 'zone_cover') }}
where grid_id = 'study:reach'
