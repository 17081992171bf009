models:
  - name: population_reach
    description: The people in any zone of a level without a census, counted once, and those in none.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, level, group_name]}}
    columns:
      - {name: method, data_type: text, description: The population method.}
      - {name: year, data_type: integer, description: The year of its map.}
      - {name: level, data_type: text, description: "The level of zones, such as the catchments of clinics."}
      - {name: group_name, data_type: text, description: "The age or sex group, or null for everybody."}
      - {name: within, data_type: float8, description: The people in at least one zone of the level.}
      - {name: beyond, data_type: float8, description: The rest of the map's people.}
      - {name: within_pct, data_type: float8, description: "`within`, as a percentage of the map's people."}
      - name: is_overlapping
        data_type: boolean
        description: Whether the level's zones may overlap. If so, their estimates add up to more than `within`.
