macros:
  - name: ecumene_population_functions
    description: Creates the SQL functions of population.
  - name: ecumene_result_functions
    description: Creates `population_within` beside the published results, on which alone it rests.
  - name: ecumene_as_known
    description: A layer's tile in a map's year. Land that was built later is open land.
  - name: ecumene_as_amount
    description: "A weight's tile as an amount: a density, or a share of the cell, is multiplied by cell area."
  - name: ecumene_scored_zones
    description: The zones on which each map is scored.
  - name: ecumene_own_weights
    description: The weights of every method that is not a blend.
