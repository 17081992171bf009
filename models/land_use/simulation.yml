models:
  - name: land_use_coefficients
    description: A term of an equation, fitted on the calibration years.
    columns:
      - name: equation
        data_type: text
        description: "`attractiveness` (people), `suitability` (log odds) or `movers`."
      - {name: class_name, data_type: text, description: "The class, for suitability."}
      - {name: term, data_type: text, description: What the coefficient multiplies.}
      - {name: coefficient, data_type: float8, description: For one unit of the term.}
      - {name: standardised, data_type: float8, description: For one standard deviation of it.}
      - {name: mean, data_type: float8, description: "The term's mean, which stands in for nodata."}

  - name: land_use_steps
    description: >
      A tile of one part of a model's state in a year: `land`, `people`, or the `utility` of a class.
      `fringe` and `degree` are areas that scores are split by. A `prices` row has no tile, and
      lists each region's shadow prices.
    config:
      indexes: [{columns: [part, tile_x, tile_y]}]
    columns:
      - {name: model, data_type: text}
      - {name: scenario, data_type: text}
      - {name: year, data_type: integer}
      - {name: part, data_type: text}
      - {name: class, data_type: integer}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}
      - {name: prices, data_type: jsonb}

  - name: land_use_allocation
    description: A class in a region at the end of a step.
    data_tests:
      - one_row_per: {arguments: {key: [scenario, year, zone_id, class]}}
    columns:
      - &scenario {name: scenario, description: The scenario.}
      - &year {name: year, description: The year in which the step ends.}
      - &zone_id {name: zone_id, description: The region.}
      - {name: class, description: The class's number in the maps.}
      - {name: class_name, description: Its name.}
      - {name: start_cells, description: The cells that it had at the scenario's start.}
      - {name: demanded_cells, description: "The cells demanded of it, or null if it was left blank."}
      - {name: cells, description: "The cells that it has, counted on the stored map."}
      - {name: cell_km2, description: The mean true area of a cell of the region.}
      - name: shadow_price
        description: >
          The premium on a hectare of the class at which just the demanded cells choose it, against
          the region's largest class. It is negative where more land would convert than is demanded.
          Any premium between the last cell to convert and the first not to would serve.
      - name: regret
        description: >
          The most that a cell of the class would gain, prices included, by holding another. At the
          optimum it is 0, up to rounding.

  - name: land_use_ledger
    description: A region's people at the end of a step.
    columns:
      - *scenario
      - *year
      - *zone_id
      - {name: census, description: The people demanded.}
      - {name: placed, description: The people on the stored map.}

  - name: land_use_maps
    description: A tile of the simulation, in the form of `maps`.

  - name: land_use_reference_maps
    description: A tile, on the study grid, of a map that the simulation is set beside.
    columns:
      - {name: model, description: "`start`, `observed`, a reference model or a rival."}
      - {name: map, description: "`land_use` or `land_use_population`."}
      - *scenario
      - {name: year, description: The year shown.}
      - {name: tile_x, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, description: "The tile's row, from 0 in the north."}
      - {name: rast, description: "Classes with NaN outside the regions, or people with 0 there."}
