models:
  - name: maps
    description: A tile of an output map.
    columns:
      - {name: map, description: A population method or a workflow's map.}
      - {name: scenario, description: "The scenario, for a map that has them."}
      - {name: year, description: "The year, for a map that has one."}
      - {name: grid_id, description: The map's row in `grids`.}
      - {name: fill, description: "What the map holds where it has no tile: 0, or NaN for nodata."}
      - {name: tile_x, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, description: "The tile's row, from 0 in the north."}
      - {name: rast, description: "The cells, as float32 with NaN for nodata."}
      - {name: tile_geom, description: An outline around the tile.}

  - name: scores
    description: One score of any workflow. This table holds the rows of `metrics`.
    columns: &metrics
      - {name: workflow, description: The workflow that made the score.}
      - {name: model, description: "The method, map, network or baseline that was scored."}
      - {name: year, description: "The year scored, where there is one."}
      - {name: scope, description: "What it was scored on, such as a level of zones."}
      - {name: zone_id, description: "The zone, or null for a score of the whole."}
      - {name: metric, description: The score's name. Those ending in `_pct` run from 0 to 100.}
      - {name: value, description: The score.}
      - {name: higher_is_better, description: "Null where neither direction is better, as for bias."}

  - name: metrics
    description: One score of any workflow, for BI tools.
    columns: *metrics

  - name: publish
    description: >
      The last step. It copies every result to the study's schema in one transaction, unless its
      query finds a ledger row that does not balance.
