models:
  - name: stg_industrial_plan
    description: The windows of the features, and the level of zones whose areas are tested apart.
