select
    class,
    name as class_name,
    codes,
    is_fixed
from
    {{ records(
        'land_use.classes', 'class integer, name text, codes integer[], is_fixed boolean'
    ) }} as classes
