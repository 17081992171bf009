models:
  - name: stg_growth_plan
    description: The years and covariates of the forecast, and the constants that SQL shares with Python.

  - name: stg_growth_maps
    description: A population map within the training years, or else the last before them.

  - name: stg_growth_people
    description: A zone's people in a scenario and year, from the first training year to the last forecast.
