models:
  - name: stg_population_maps
    description: "A map to make: a method in a year."

  - name: stg_projected_counts
    description: The people of a source zone in a year without a census.

  - name: stg_population_roles
    description: A layer as a map's `weight`, `mask` or `exclude`, or one with gaps as an `auto`'s possible base.

  - name: stg_population_blends
    description: A method's share of a blend.

  - name: stg_validation_levels
    description: A level of zones that scores the maps.
