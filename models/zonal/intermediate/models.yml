models:
  - name: int_zonal_work
    description: A tile of a published layer, beside the same tile's cell areas and people.
