models:
  - name: growth_extents
    description: A tile of built land as the training years show it, and nothing later.
    columns:
      - &tile_x {name: tile_x, data_type: integer}
      - &tile_y {name: tile_y, data_type: integer}
      - name: rast
        data_type: raster
        description: The first training year in which a cell is built; 0 if open, −1 if excluded.
      - {name: reverted, data_type: jsonb, description: The cells that revert by zone and year.}

  - name: growth_cells
    description: A zone's cells in a tile that were first built in one year, or are still open.
    config: {indexes: [{columns: [tile_x, tile_y]}]}
    columns:
      - &zone {name: zone_id, data_type: text, description: The source zone.}
      - *tile_x
      - *tile_y
      - {name: year, data_type: integer, description: Null for open land.}
      - {name: count, data_type: integer}
      - {name: cells, data_type: "integer[]"}

  - name: growth_observed
    description: A zone in a training year. What no map shows for that year is null.

  - name: growth_history
    description: A source zone in a training year, with its built land and the people on it.
    columns:
      - *zone
      - {name: year, data_type: integer, description: The training year.}
      - {name: population, data_type: float8, description: The zone's people.}
      - name: population_source
        data_type: text
        description: "`census`, `interpolated` between counts, or `extrapolated` beyond them."
      - {name: built_cells, data_type: integer, description: The cells built by this year.}
      - {name: built_population, data_type: float8, description: The people on those cells.}
      - name: ratio
        data_type: float8
        description: People on built cells for each one off them, at most 100,000.
      - {name: built_density, data_type: float8, description: Built population per built cell.}
      - name: is_observed
        data_type: boolean
        description: Whether the year has a built-up map. If not, its cells are interpolated.
      - name: has_population_map
        data_type: boolean
        description: Whether the year has a population map. If not, its ratio is interpolated.
      - name: reverted_cells
        data_type: integer
        description: Cells that this year's map shows open and the last showed built. They stay built.

  - name: growth_fits
    description: A row of `growth_models`, with the chosen model's values for each year ahead.
    columns:
      - *zone
      - {name: series, data_type: text}
      - {name: model, data_type: text}
      - {name: form, data_type: text}
      - {name: mdape_pct, data_type: float8}
      - {name: is_chosen, data_type: boolean}
      - {name: fallback, data_type: text}
      - {name: means, data_type: "float8[]"}
      - {name: lowers, data_type: "float8[]"}
      - {name: uppers, data_type: "float8[]"}
      - {name: spreads, data_type: "float8[]", description: Standard errors of ln(built cells).}

  - name: growth_models
    description: A candidate model of one of a zone's series, and whether it was chosen.
    columns:
      - *zone
      - name: series
        description: "`ratio`, `built_density`, `gross_density`, or the `built_cells` that follow."
      - name: model
        description: >
          `arima`, `ets`, `log_linear` or `fallback`. For `built_cells`, the density that turns
          people into cells.
      - {name: form, description: "The chosen model's form, such as ARIMA(0,1,0) with drift."}
      - name: mdape_pct
        description: The median absolute percentage error, averaged over the rolling origins.
      - {name: is_chosen, description: Whether the forecast uses this model.}
      - name: fallback
        description: "Why no model was fitted: the series is `zero`, `constant`, `saturated` or `short`."

  - name: growth_forecasts
    description: One of a zone's series in a year ahead, from its chosen model.
    columns:
      - *zone
      - name: series
        description: "`ratio`, `built_density`, or `gross_density`: all people per built cell."
      - {name: year, description: The forecast year.}
      - {name: value, description: The forecast.}
      - {name: lower, description: The lower end of its 95% interval.}
      - {name: upper, description: The upper end of its 95% interval.}

  - name: growth_backtests
    description: A way to rank cells, tried on the last third of the training years.
    columns:
      - {name: recipe, data_type: text, description: "`stepwise`, `paper` or `edge`."}
      - {name: from_year, data_type: integer, description: The last year that it learned from.}
      - {name: to_year, data_type: integer, description: The last training year.}
      - name: new_cells
        data_type: integer
        description: The cells built between them. Each recipe places as many in each zone and tile.
      - {name: hits, data_type: integer, description: How many of them it found.}

  - name: growth_importances
    description: A covariate of the transition forest. None if too few cells converted to grow one.
    columns:
      - {name: recipe, data_type: text, description: "`stepwise` or `paper`."}
      - {name: covariate, data_type: text, description: Distances and radii are in cells.}
      - name: importance
        data_type: float8
        description: The rise in the out-of-bag Brier score when it is shuffled.
      - {name: is_kept, data_type: boolean, description: Whether the final forest uses it.}
