select
    map,
    position + 1 as position,
    origin,
    year,
    growth_factor,
    grid_id,
    cell_m,
    step as cells_per_km
from
    {{ records('compare.maps',
        'map text, origin text, year integer, growth_factor float8, grid_id text, cell_m float8,
        step integer'
    ) }} as plan
