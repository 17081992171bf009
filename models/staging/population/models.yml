models:
  - name: stg_population_maps
    description: "A map to make: a method in a census year."

  - name: stg_population_roles
    description: A layer as a map's `weight`, `mask` or `exclude`.

  - name: stg_population_blends
    description: A method's share of a blend.

  - name: stg_validation_levels
    description: A level of zones that scores the maps.
