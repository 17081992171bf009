models:
  - name: land_use_classes
    description: A class of land use.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [class]}}
    columns:
      - {name: class, data_type: integer, description: "Its number in the maps, from 1 in the study's order."}
      - &class_name {name: class_name, data_type: text, description: Its name.}
      - {name: codes, data_type: "integer[]", description: The values that stand for it in the study's own map.}
      - {name: is_fixed, data_type: boolean, description: Whether no cell may enter or leave it.}

  - name: land_use_coefficients
    description: A term of an equation, fitted on the calibration years.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [equation, class_name, term]}}
    columns:
      - name: equation
        data_type: text
        description: "`attractiveness` (people), `suitability` (log odds) or `movers`."
      - {name: class_name, data_type: text, description: "The class, for suitability."}
      - {name: term, data_type: text, description: What the coefficient multiplies.}
      - {name: coefficient, data_type: float8, description: For one unit of the term.}
      - {name: standardised, data_type: float8, description: For one standard deviation of it.}
      - {name: mean, data_type: float8, description: "The term's mean, which stands in for nodata."}

  - name: land_use_allocation
    description: A class in a region at the end of a step.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [scenario, year, zone_id, class]}}
    columns:
      - &scenario {name: scenario, data_type: text, description: The scenario.}
      - &year {name: year, data_type: integer, description: The year in which the step ends.}
      - &zone_id {name: zone_id, data_type: text, description: The region.}
      - {name: class, data_type: integer, description: The class's number in the maps.}
      - *class_name
      - {name: start_cells, data_type: bigint, description: The cells that it had at the scenario's start.}
      - name: demanded_cells
        data_type: bigint
        description: The cells demanded of it, or null if it was left blank.
      - {name: cells, data_type: bigint, description: "The cells that it has, counted on the stored map."}
      - {name: cell_km2, data_type: float8, description: The mean true area of a cell of the region.}
      - name: shadow_price
        data_type: float8
        description: >
          The premium on a hectare of the class at which just the demanded cells choose it, against the
          region's largest class. It is negative where more land would convert than is demanded. Any premium
          between the last cell to convert and the first not to would serve.
      - name: regret
        data_type: float8
        description: >
          The most that a cell of the class would gain, prices included, by holding another. At the optimum it
          is 0, up to rounding.

  - name: land_use_ledger
    description: A region's people at the end of a step.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [scenario, year, zone_id]}}
    columns:
      - *scenario
      - *year
      - *zone_id
      - {name: census, data_type: float8, description: The people demanded.}
      - {name: placed, data_type: float8, description: The people on the stored map.}

  - name: land_use_reference_maps
    description: A tile, on the study grid, of a map that the simulation is set beside.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, map, scenario, year, tile_x, tile_y]}}
    columns:
      - {name: model, data_type: text, description: "`start`, `observed`, a reference model or a rival."}
      - {name: map, data_type: text, description: "`land_use` or `land_use_population`."}
      - *scenario
      - {name: year, data_type: integer, description: The year shown.}
      - &tile_x {name: tile_x, data_type: integer, description: "The tile's column, from 0 in the west."}
      - &tile_y {name: tile_y, data_type: integer, description: "The tile's row, from 0 in the north."}
      - {name: rast, data_type: raster, description: "Classes with NaN outside the regions, or people with 0 there."}

  - name: land_use_agreement
    description: A tile, on the study grid, of a model's pixel categories.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, scenario, year, tile_x, tile_y]}}
    columns:
      - &model {name: model, data_type: text, description: "`simulation`, a reference model or a rival."}
      - {name: scenario, data_type: text, description: "The scenario that is scored, which is the first."}
      - &land_use_agreement_year
        name: year
        data_type: integer
        description: The year scored. Change is counted from the start.
      - *tile_x
      - *tile_y
      - {name: rast, data_type: raster, description: "1 to 8 for M1, M2, H1, H2, F1, F2, P and R."}

  - name: land_use_pixels
    description: >
      A model scored cell by cell in a region, in a degree of urbanisation or, where both are null,
      everywhere. A score is null if the year lacks its observation or its denominator is 0.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, year, zone_id, degree]}}
    columns:
      - *model
      - *land_use_agreement_year
      - &land_use_pixels_zone_id {name: zone_id, data_type: text, description: "The region, or null for all of them."}
      - &degree
        name: degree
        data_type: text
        description: "`urban centre`, `urban cluster`, `rural`, or null for all."
      - {name: m1, data_type: bigint, description: New residential cells that the model missed.}
      - {name: m2, data_type: bigint, description: Abandoned residential cells that it missed.}
      - {name: h1, data_type: bigint, description: New residential cells that it hit.}
      - {name: h2, data_type: bigint, description: Abandoned residential cells that it hit.}
      - {name: f1, data_type: bigint, description: Cells that it wrongly made residential.}
      - {name: f2, data_type: bigint, description: Cells that it wrongly abandoned.}
      - {name: p, data_type: bigint, description: Cells that rightly stayed residential.}
      - {name: r, data_type: bigint, description: Cells that rightly stayed in other uses.}
      - &pa
        name: pa
        data_type: float8
        description: "Producer's accuracy: the share of observed change that was hit."
      - &ua {name: ua, data_type: float8, description: "User's accuracy: the share of simulated change that was hit."}
      - &persistence_pct
        name: persistence_pct
        data_type: float8
        description: "%P: the share of the cells that stayed residential that the model kept so."
      - &mp
        name: mp
        data_type: float8
        description: "Model performance: the share of observed residential land that it has too."
      - &figure_of_merit
        name: figure_of_merit
        data_type: float8
        description: H1 / (H1 + M1 + F1), for new residential cells.
      - {name: observed_change, data_type: bigint, description: The observed net change in residential cells.}
      - {name: simulated_change, data_type: bigint, description: The model's.}
      - {name: observed_change_pct, data_type: float8, description: That observed change over the cells at the start.}
      - {name: simulated_change_pct, data_type: float8, description: The model's.}
      - name: observed_scattered_pct
        data_type: float8
        description: The share of observed new residential cells that touch none of the start's.
      - {name: simulated_scattered_pct, data_type: float8, description: The model's.}
      - {name: observed_people, data_type: float8, description: The people observed.}
      - {name: simulated_people, data_type: float8, description: The model's.}
      - {name: observed_people_pct, data_type: float8, description: Their share of the people observed everywhere.}
      - {name: simulated_people_pct, data_type: float8, description: The model's.}
      - &doc
        name: doc
        data_type: float8
        description: "Degree of correspondence: 1 − Σ|simulated − observed| / (2 Σ observed) people."
      - &mbe
        name: mbe
        data_type: float8
        description: "Mean bias error: simulated − observed people, over the cells seen inhabited."
      - name: error_pct
        data_type: float8
        description: The share of the model's absolute error in people that is here.

  - name: land_use_windows
    description: A model scored on blocks of one size, in a region, in a degree or everywhere.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, year, zone_id, degree, size]}}
    columns:
      - *model
      - *land_use_agreement_year
      - *land_use_pixels_zone_id
      - *degree
      - {name: size, data_type: integer, description: Cells along each side of a block.}
      - {name: hits, data_type: float8, description: Cells of change both observed and simulated in the same block.}
      - {name: misses, data_type: float8, description: The rest of the blocks' observed change.}
      - {name: false_alarms, data_type: float8, description: The rest of their simulated change.}
      - *pa
      - *ua
      - *mp
      - *doc

  - name: land_use_area_accuracy
    description: A model's means over all window sizes, in a region, in a degree or everywhere.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, year, zone_id, degree]}}
    columns:
      - *model
      - *land_use_agreement_year
      - *land_use_pixels_zone_id
      - *degree
      - &wpa {name: wpa, data_type: float8, description: The weighted mean of `pa` over window sizes.}
      - &wua {name: wua, data_type: float8, description: The weighted mean of `ua`.}
      - &wmp {name: wmp, data_type: float8, description: The weighted mean of `mp`.}
      - &wdoc {name: wdoc, data_type: float8, description: The weighted mean of `doc`.}

  - name: land_use_accuracy
    description: A model in an observed year, scored over all regions.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, year]}}
    columns:
      - *model
      - *land_use_agreement_year
      - *wpa
      - *wua
      - *wmp
      - *wdoc
      - *pa
      - *ua
      - *persistence_pct
      - *mp
      - *figure_of_merit
      - *doc
      - *mbe

  - name: land_use_class_accuracy
    description: A model's gains or losses of one class, scored cell by cell over all regions.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, year, class, change]}}
    columns:
      - *model
      - *land_use_agreement_year
      - {name: class, data_type: integer, description: The class's number in the maps.}
      - *class_name
      - {name: change, data_type: text, description: "`gain` or `loss`."}
      - {name: hits, data_type: bigint, description: Cells with that change both observed and simulated.}
      - {name: misses, data_type: bigint, description: Cells where it was only observed.}
      - {name: false_alarms, data_type: bigint, description: Cells where it was only simulated.}
      - {name: figure_of_merit, data_type: float8, description: "Hits over hits, misses and false alarms."}

  - name: land_use_backtests
    description: A recipe or a value of `scatter`, tried within the calibration years.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [setting, choice]}}
    columns:
      - {name: setting, data_type: text, description: "`recipe` or `scatter`."}
      - {name: choice, data_type: text, description: The value tried.}
      - {name: from_year, data_type: integer, description: The year from which it was tried.}
      - {name: to_year, data_type: integer, description: The year in which it was scored.}
      - {name: new_cells, data_type: integer, description: The cells that became residential between them.}
      - {name: hits, data_type: integer, description: How many of them it found when it placed as many.}
      - {name: is_chosen, data_type: boolean, description: Whether the simulation uses it.}
      - name: held_out
        data_type: text
        description: "What the model did not learn from: `years`, `places`, or null for neither."

  - name: land_use_importances
    description: A term of the transition model, which places new residential land.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [term]}}
    columns:
      - {name: term, data_type: text, description: Widths are in cells.}
      - {name: importance, data_type: float8, description: The rise in the Brier score when it is shuffled.}
