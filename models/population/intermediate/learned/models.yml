models:
  - name: int_learned_sums
    description: The part of a source zone in a tile, with the sums of its covariates.
    columns:
      - {name: method, data_type: text}
      - {name: year, data_type: integer}
      - {name: zone_id, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: weight, data_type: float8}
      - {name: x, data_type: float8, description: The column of its centre of weight.}
      - {name: y, data_type: float8, description: The row of that centre.}
      - {name: totals, data_type: "float8[]", description: "Over all cells, then by weight."}
      - {name: known, data_type: "float8[]", description: "The cells, then weight, with a value."}
      - {name: sample, data_type: bytea, description: "The covariates of some cells, as float32."}

  - name: int_learned_means
    description: A source zone that a forest learns from, with its response and mean covariates.

  - name: int_learned_fits
    description: A learned method in a year. Its forest is stored in the raw table `fits`.
    columns:
      - {name: method, data_type: text}
      - {name: year, data_type: integer}
      - {name: fingerprint, data_type: text}
      - {name: applied_from, data_type: text}
      - {name: trees, data_type: integer}
      - {name: scales, data_type: "float8[]"}
      - {name: strength, data_type: float8}
      - {name: scatter, data_type: float8}
      - {name: findings, data_type: jsonb, description: "Trials, importances and predictions."}
      - {name: payload, data_type: bytea, description: The model file.}

  - name: int_learned_weights
    description: A tile of a learned method's weights.
    columns:
      - {name: method, data_type: text}
      - {name: year, data_type: integer}
      - {name: level, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}
      - name: unmasked
        data_type: raster
        description: Before `mask` and `exclude`. It is scored only in zones that fall back to it.

  - name: int_learned_spread
    description: The overlap, in a tile, of a zone and a source zone. A null zone is the whole source zone.
    columns:
      - {name: method, data_type: text}
      - {name: year, data_type: integer}
      - {name: level, data_type: text}
      - {name: zone_id, data_type: text}
      - {name: source_id, data_type: text}
      - {name: people, data_type: float8, description: Its people on the map.}
      - {name: weights, data_type: "float8[]", description: Its weight by each tree alone.}

  - name: int_learned_bounds
    description: A zone of any level, with its interval.
