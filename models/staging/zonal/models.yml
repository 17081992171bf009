sources:
  - name: ecumene
    tables:
      - name: plan_zonal_layers
      - name: plan_zonal_levels
      - name: plan_zonal_overhangs

models:
  - name: stg_zonal_layers
    description: A band and year to publish, with the year of the population map that goes with it.

  - name: stg_zonal_levels
    description: A level of zones to describe.

  - name: stg_zonal_overhangs
    description: A zone that reaches off the grid, with the share of it that lies on the grid.
