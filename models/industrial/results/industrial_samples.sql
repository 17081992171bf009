select
    area,
    class,
    labelled as labelled_cells,
    (count(*) filter (where not is_test))::integer as training_cells,
    (count(*) filter (where is_test))::integer as test_cells
from {{ ref('int_industrial_sampled_cells') }}
group by area, class, labelled
