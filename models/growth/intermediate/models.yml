models:
  - name: int_growth_candidates
    description: The open cells of a zone in a tile that can win, as arrays in step with `cells`.
    config:
      indexes: [{columns: [zone_id, role, origin]}]
    columns:
      - name: role
        data_type: text
        description: "`forecast`, a baseline, `interpolated`, or `reserve` for probabilities alone."
      - {name: origin, data_type: integer, description: The year of the map that they were open in.}
      - &zone_id {name: zone_id, data_type: text, description: The source zone.}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: cells, data_type: "integer[]"}
      - {name: scores, data_type: "float8[]"}
      - {name: distances, data_type: "float8[]", description: Cells to the nearest built one.}
      - {name: draws, data_type: "float8[]", description: Seeded numbers that break ties.}
      - {name: lights, data_type: "float8[]", description: "Weights, one year after another."}
      - {name: rates, data_type: bytea, description: How fast each cell converts as float32.}
      - {name: all_rates, data_type: float8, description: The sum of those over all the zone's open cells.}

  - name: int_growth_conversions
    description: A cell that a model builds on, and the year in which it does.

  - name: int_growth_tiles
    description: A tile of a growth map, or of the weights of `growth_population`.
    config:
      indexes: [{columns: [map, year, tile_x, tile_y]}]
    columns:
      - {name: map, data_type: text}
      - {name: scenario, data_type: text, description: "`baseline`, or the study's name for it."}
      - {name: year, data_type: integer, description: The forecast year.}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}

  - name: int_growth_factors
    description: A source zone in a year ahead and a scenario, with its people per unit of weight.

  - name: int_growth_population_tiles
    description: A tile of a forecast population map.
    columns:
      - {name: rast, description: People per cell.}

  - name: int_growth_extents
    description: A tile of built land as the training years show it, and nothing later.
    columns:
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - name: rast
        data_type: raster
        description: The first training year in which a cell is built; 0 if open, −1 if excluded.
      - {name: reverted, data_type: jsonb, description: The cells that revert by zone and year.}

  - name: int_growth_cells
    description: A zone's cells in a tile that were first built in one year, or are still open.
    config:
      indexes: [{columns: [tile_x, tile_y]}]
    columns:
      - *zone_id
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: year, data_type: integer, description: Null for open land.}
      - {name: count, data_type: integer, description: Null where no map shows any of the zone's cells.}
      - {name: cells, data_type: "integer[]"}

  - name: int_growth_observed
    description: A zone in a training year. What no map shows for that year is null.

  - name: int_growth_fits
    description: A row of `growth_models` or, without a model, a series' values for each year ahead.
    columns:
      - *zone_id
      - {name: series, data_type: text}
      - {name: model, data_type: text}
      - {name: form, data_type: text}
      - {name: mdape_pct, data_type: float8}
      - {name: is_chosen, data_type: boolean}
      - {name: fallback, data_type: text}
      - {name: means, data_type: "float8[]"}
      - {name: lowers, data_type: "float8[]"}
      - {name: uppers, data_type: "float8[]"}
      - {name: spreads, data_type: "float8[]", description: Standard errors of ln(1 + new cells).}

  - name: int_growth_counts
    description: The cells of a zone that hold one code of an overlay.

  - name: int_growth_transitions
    description: The transition model. There is no row if there was too little growth to learn from.
    columns:
      - {name: payload, data_type: bytea, description: The model file.}

  - name: int_growth_series
    description: A year ahead of one of a zone's forecast series.
