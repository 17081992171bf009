sources:
  - name: ecumene
    tables:
      - name: zone_cover

models:
  - name: stg_overlapping_levels
    description: A level whose zones may overlap. Their union is indexed on the grid `study:reach`.
