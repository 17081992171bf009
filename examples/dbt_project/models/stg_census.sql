select
    district as code,
    people
from {{ ref('census') }}
