models:
  - name: population_plan
    description: A map to make, which is a method in a census year, with that year's layers.

  - name: unknown_tiles
    description: A tile in which a `weight` or `mask` is unknown somewhere within the source zones.
    columns:
      - {name: rast, description: The unknown share of each cell.}

  - name: filled_tiles
    description: Such a tile with its unknown land filled in.
    columns:
      - {name: rast, description: "A weight's amounts, or the share of each cell that a mask lets through."}

  - name: plain_weights
    description: >
      A tile of a method's `weight`, or of cell areas. For a learned method, it is what the forest
      starts from.
    columns:
      - {name: rast, description: The weights after `mask` and `exclude`.}

  - name: blend_weights
    description: A tile of a blend's weights, which is each cell's mean share of its zone.
    columns:
      - {name: rast, description: The shares.}

  - name: population_weights
    description: A tile of a map's weights, whether plain, learned or blended.
    columns:
      - {name: rast, description: The weights after `mask` and `exclude`.}
      - {name: unmasked, description: "The weights before them, unless they are cell areas."}

  - name: population_factors
    description: A source zone of a map, with its people per unit of weight.

  - name: population_tiles
    description: A tile of a population map.
    columns:
      - {name: rast, description: People per cell.}

  - name: population_maps
    description: A tile of a population map, in the form of `maps`.

  - name: population_layers
    description: A tile of a population map, as a layer for later workflows.

  - name: population_ledger
    description: A source zone, with the people that a map holds for it.
    data_tests: [balanced]
    columns:
      - &method {name: method, description: "The population method, as the study names it."}
      - &year {name: year, description: The census year.}
      - {name: zone_id, description: The source zone.}
      - {name: census, description: The people counted in the zone.}
      - {name: placed, description: "The zone's people, read back from the stored map."}
      - name: fallback
        description: >
          What stood in for the weights, where they summed to nothing: `unmasked`, `area` or
          `point`. Null if nothing had to.
      - name: unknown_pct
        description: The share of the zone's people placed where the `weight` or `mask` is unknown.

  - name: population_cells
    description: An inhabited cell. Filter on `tile_geom` as well as `geom`, to skip whole tiles.
    columns:
      - *method
      - *year
      - {name: population, description: The people in the cell.}
      - {name: geom, description: The cell's centre.}
      - {name: tile_geom, description: An outline around the cell's tile.}

  - name: population_land
    description: A tile in which the source zones cover some cells in part. For `population_within`.
    columns:
      - {name: tile_x, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, description: "The tile's row, from 0 in the north."}
      - {name: outline, description: "The covered part, in cells from the grid's north-west corner."}
