models:
  - name: stg_industrial_plan
    description: The windows of the features, and the level of zones whose areas are tested apart.
  - name: stg_industrial_maps
    description: A map, and the built shares that tell where it knows the land.
