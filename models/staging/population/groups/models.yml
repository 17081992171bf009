models:
  - name: stg_group_counts
    description: The people of an age or sex group in a zone.
