-- Generated outlines: strips of a valley of 4 × 1 km.
select
    level,
    code,
    st_makeenvelope(4000000 + west, 3000000, 4000000 + east, 3001000, 3035) as geom
from (
    values
    ('district', 'west', 0, 2000),
    ('district', 'east', 2000, 4000),
    ('ward', 'a', 0, 1000),
    ('ward', 'b', 1000, 2000),
    ('ward', 'c', 2000, 3000),
    ('ward', 'd', 3000, 4000)
) as strips (level, code, west, east)
