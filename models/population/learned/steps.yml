models:
  - name: learned_sums
    description: The part of a source zone in a tile, with the sums of its covariates.
    columns:
      - &method {name: method, data_type: text}
      - &year {name: year, data_type: integer}
      - {name: zone_id, data_type: text}
      - &tile_x {name: tile_x, data_type: integer}
      - &tile_y {name: tile_y, data_type: integer}
      - {name: weight, data_type: float8}
      - {name: x, data_type: float8, description: "The column of its centre of weight."}
      - {name: y, data_type: float8, description: The row of that centre.}
      - {name: totals, data_type: "float8[]", description: "Over all cells, then by weight."}
      - {name: known, data_type: "float8[]", description: "The cells, then weight, with a value."}
      - {name: sample, data_type: bytea, description: "The covariates of some cells, as float32."}

  - name: learned_means
    description: A source zone that a forest learns from, with its response and mean covariates.

  - name: learned_fits
    description: A learned method in a year. Its forest is stored in the raw table `fits`.
    columns:
      - *method
      - *year
      - {name: fingerprint, data_type: text}
      - {name: applied_from, data_type: text}
      - {name: trees, data_type: integer}
      - {name: scales, data_type: "float8[]"}
      - {name: strength, data_type: float8}
      - {name: scatter, data_type: float8}
      - {name: findings, data_type: jsonb, description: "Trials, importances and predictions."}

  - name: learned_weights
    description: A tile of a learned method's weights.
    columns:
      - *method
      - *year
      - {name: level, data_type: text}
      - *tile_x
      - *tile_y
      - {name: rast, data_type: raster}
      - name: unmasked
        data_type: raster
        description: Before `mask` and `exclude`. It is scored only in zones that fall back to it.

  - name: learned_spread
    description: >
      The overlap, in a tile, of a zone and a source zone. A null zone is the whole source zone.
    columns:
      - *method
      - *year
      - {name: level, data_type: text}
      - {name: zone_id, data_type: text}
      - {name: source_id, data_type: text}
      - {name: people, data_type: float8, description: Its people on the map.}
      - {name: weights, data_type: "float8[]", description: Its weight by each tree alone.}

  - name: learned_bounds
    description: A zone of any level, with its interval.
