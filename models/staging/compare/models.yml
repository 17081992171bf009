models:
  - name: stg_compare_maps
    description: A compared map, or the reference on the finest of their grids.

  - name: stg_compare_thresholds
    description: A density at which the accuracy profiles are taken.

  - name: stg_compare_densities
    description: The densities, in people per km², on which the edges of the histograms' bins lie.

  - name: stg_compare_risk
    description: The risk layer, and the level of zones in which it is summed.

  - name: stg_compare_composite
    description: The census that the composite is rescaled to, if any.
