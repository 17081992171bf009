sources:
  - name: ecumene
    description: >
      What `ecumene load` stores. Each table's staging model says what a row is. Cells are numbered from 0, row
      by row in their tile. A plan table is declared in its workflow's tables.py.
    tables:
      - name: grids
      - name: layers
      - name: tiles
      - name: cell_areas
      - name: zones
      - name: census
      - name: zone_runs
      - name: land
      - name: plan_population_maps
      - name: plan_population_roles
      - name: plan_population_blends
      - name: plan_validation_levels
      - name: plan_group_counts
      - name: plan_industrial_plan
      - name: plan_industrial_maps
      - name: plan_imagery_plan
      - name: plan_urbanisation_maps
      - name: plan_urbanisation_levels
      - name: plan_urbanisation_classes
      - name: plan_growth_plan
      - name: plan_growth_maps
      - name: plan_growth_people
      - name: plan_land_use_plan
      - name: plan_land_use_classes
      - name: plan_land_use_steps
      - name: plan_land_use_amounts
      - name: plan_land_use_sources
      - name: plan_compare_maps
      - name: plan_compare_thresholds
      - name: plan_compare_densities
      - name: plan_compare_risk
      - name: plan_compare_composite
