macros:
  - name: ecumene_population_functions
    description: Creates the SQL functions of population.
  - name: ecumene_result_functions
    description: Creates `population_within` beside the published results, on which alone it rests.
  - name: ecumene_scored_zones
    description: The zones on which each map is scored.
  - name: ecumene_own_weights
    description: The weights of every method that is not a blend.
