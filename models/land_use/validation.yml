models:
  - name: land_use_agreement
    description: A tile, on the study grid, of a model's pixel categories.
    columns:
      - &model {name: model, description: "`simulation`, a reference model or a rival."}
      - {name: scenario, description: "The scenario that is scored, which is the first."}
      - &year {name: year, description: The year scored. Change is counted from the start.}
      - {name: tile_x, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, description: "The tile's row, from 0 in the north."}
      - {name: rast, description: "1 to 8 for M1, M2, H1, H2, F1, F2, P and R."}

  - name: land_use_tallies
    description: The cells and people of one region, degree and pixel category within a tile.

  - name: land_use_pixels
    description: >
      A model scored cell by cell in a region, in a degree of urbanisation or, where both are null,
      everywhere. A score is null if the year lacks its observation or its denominator is 0.
    columns:
      - *model
      - *year
      - &zone_id {name: zone_id, description: "The region, or null for all of them."}
      - &degree {name: degree, description: "`urban centre`, `urban cluster`, `rural`, or null for all."}
      - {name: m1, description: New residential cells that the model missed.}
      - {name: m2, description: Abandoned residential cells that it missed.}
      - {name: h1, description: New residential cells that it hit.}
      - {name: h2, description: Abandoned residential cells that it hit.}
      - {name: f1, description: Cells that it wrongly made residential.}
      - {name: f2, description: Cells that it wrongly abandoned.}
      - {name: p, description: Cells that rightly stayed residential.}
      - {name: r, description: Cells that rightly stayed in other uses.}
      - &pa {name: pa, description: "Producer's accuracy: the share of observed change that was hit."}
      - &ua {name: ua, description: "User's accuracy: the share of simulated change that was hit."}
      - &persistence_pct
        name: persistence_pct
        description: "%P: the share of the cells that stayed residential that the model kept so."
      - &mp
        name: mp
        description: "Model performance: the share of observed residential land that it has too."
      - &figure_of_merit
        name: figure_of_merit
        description: H1 / (H1 + M1 + F1), for new residential cells.
      - {name: observed_change, description: The observed net change in residential cells.}
      - {name: simulated_change, description: The model's.}
      - {name: observed_change_pct, description: That observed change over the cells at the start.}
      - {name: simulated_change_pct, description: The model's.}
      - name: observed_scattered_pct
        description: The share of observed new residential cells that touch none of the start's.
      - {name: simulated_scattered_pct, description: The model's.}
      - {name: observed_people, description: The people observed.}
      - {name: simulated_people, description: The model's.}
      - {name: observed_people_pct, description: Their share of the people observed everywhere.}
      - {name: simulated_people_pct, description: The model's.}
      - &doc
        name: doc
        description: "Degree of correspondence: 1 − Σ|simulated − observed| / (2 Σ observed) people."
      - &mbe
        name: mbe
        description: "Mean bias error: simulated − observed people, over the cells seen inhabited."
      - {name: error_pct, description: The share of the model's absolute error in people that is here.}

  - name: land_use_gaps
    description: >
      The gap between two maps at one window size. The pair `change` is a model's residential land
      against the start's; `land` and `people` are against what was observed.
    columns:
      - {name: model, data_type: text}
      - {name: year, data_type: integer}
      - {name: pair, data_type: text}
      - {name: zone_id, data_type: text}
      - {name: degree, data_type: integer}
      - {name: size, data_type: integer}
      - {name: gap, data_type: float8}
      - {name: estimate, data_type: float8}
      - {name: observed, data_type: float8}

  - name: land_use_windows
    description: A model scored on blocks of one size, in a region, in a degree or everywhere.
    columns:
      - *model
      - *year
      - *zone_id
      - *degree
      - {name: size, description: Cells along each side of a block.}
      - {name: hits, description: Cells of change both observed and simulated in the same block.}
      - {name: misses, description: The rest of the blocks' observed change.}
      - {name: false_alarms, description: The rest of their simulated change.}
      - *pa
      - *ua
      - *mp
      - *doc

  - name: land_use_area_accuracy
    description: A model's means over all window sizes, in a region, in a degree or everywhere.
    columns:
      - *model
      - *year
      - *zone_id
      - *degree
      - &wpa {name: wpa, description: The weighted mean of `pa` over window sizes.}
      - &wua {name: wua, description: The weighted mean of `ua`.}
      - &wmp {name: wmp, description: The weighted mean of `mp`.}
      - &wdoc {name: wdoc, description: The weighted mean of `doc`.}

  - name: land_use_accuracy
    description: A model in an observed year, scored over all regions.
    data_tests:
      - one_row_per: {arguments: {key: [model, year]}}
    columns:
      - *model
      - *year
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

  - name: land_use_metrics
    description: A score of a land-use model, in the form of `metrics`.

unit_tests:
  - name: land_use_pixel_scores
    model: land_use_pixels
    given:
      - input: ref('land_use_tallies')
        format: csv
        rows: |
          model,year,zone,degree,category,cells,scattered,simulated_people,observed_people,misplaced,inhabited,surplus
          m,2020,a,,1,5,3,0,0,0,0,
          m,2020,a,,2,1,0,0,0,0,0,
          m,2020,a,,3,3,1,0,0,0,0,
          m,2020,a,,4,2,0,0,0,0,0,
          m,2020,a,,5,2,0,0,0,0,0,
          m,2020,a,,6,3,0,0,0,0,0,
          m,2020,a,,7,9,0,60,75,30,4,-16
          m,2020,b,1,8,50,50,40,25,20,4,4
    expect:
      # 5 hits, 6 misses and 5 false alarms. 20 cells are observed residential, and 15 began so.
      format: csv
      rows: |
        zone_id,degree,pa,ua,persistence_pct,mp,figure_of_merit,observed_change,simulated_change_pct,observed_scattered_pct,simulated_scattered_pct,simulated_people_pct,doc,mbe,error_pct
        ,,0.45454545454545453,0.5,75,0.6,0.3,5,0,50,20,100,0.75,-1.5,100
        a,,0.45454545454545453,0.5,75,0.6,0.3,5,0,50,20,60,0.8,-4,60
        b,,,,,,,0,,,,40,0.6,1,40
        ,rural,,,,,,0,,,,40,0.6,1,40

  - name: land_use_block_of_2_then_6_observed_and_5_simulated
    model: land_use_windows
    given:
      - input: ref('land_use_gaps')
        format: csv
        rows: |
          model,year,pair,size,gap,estimate,observed
          observed,2020,change,3,4,6,2
          m,2020,change,3,3,5,2
          m,2020,land,3,1,5,6
          m,2020,people,3,50,100,100
    expect:
      format: csv
      rows: |
        model,hits,misses,false_alarms,pa,ua,mp,doc
        m,3,1,0,0.75,1,0.8333333333333334,0.75

  - name: land_use_means_halve_each_weight_and_skip_null_scores
    model: land_use_area_accuracy
    given:
      - input: source('raw', 'records')
        format: sql
        rows: |
          select 'land_use.plan' as name, 0 as position,
            jsonb_build_object('window_decay', ln(2::float8)) as record
      - input: ref('land_use_windows')
        format: csv
        rows: |
          model,year,size,pa,ua,mp,doc
          m,2020,1,0.25,,0.5,0
          m,2020,2,1,,,0.75
    expect:
      format: csv
      rows: |
        wpa,wua,wmp,wdoc
        0.5,,0.5,0.25
