macros:
  - name: ecumene_bounds
    description: >
      The columns `lower` and `upper`, from an estimate and its draws' departures. They are rounded outward to
      whole people, unless the draws differ only by float32's rounding.
  - name: ecumene_learned_result_functions
    description: Creates `population_draws` and `population_interval` beside the published results.
  - name: ecumene_patch_functions
    description: Creates the function that finds a polygon's share of each patch of a tile.
