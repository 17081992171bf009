select * from {{ records(
    'population.maps', 
    'method text, year integer, level text, has_weight boolean, is_learned boolean, is_blend boolean'
) }} as maps
