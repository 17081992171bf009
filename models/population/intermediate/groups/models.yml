models:
  - name: int_group_factors
    description: A group in a source zone of a map, with its share of the zone's people.

  - name: int_group_tiles
    description: A tile of a group's map, with the deposits of zones that hold no cell's centre.
    columns:
      - {name: rast, description: The group's people per cell.}

  - name: int_group_metrics
    description: A score of a group's map on a validation level, in the form of `metrics`.
