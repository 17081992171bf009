models:
  - name: growth_demand
    description: A source zone in a year ahead, under one scenario, with the cells that it builds.
    columns:
      - &scenario {name: scenario, data_type: text, description: "`baseline`, or the study's name for it."}
      - &zone {name: zone_id, data_type: text, description: The source zone.}
      - &year {name: year, data_type: integer, description: The forecast year.}
      - {name: population, description: The zone's people.}
      - name: population_source
        description: "`census` or `scenario` if given; else `interpolated` or `extrapolated`."
      - {name: built_population, description: The forecast of people on built cells.}
      - {name: built_density, description: The forecast of those people per built cell.}
      - {name: start_cells, description: The cells built by the last training year.}
      - {name: needed_cells, description: The built cells that the year's people need.}
      - {name: spread, description: The standard error of the logarithm of `needed_cells`.}
      - {name: cells_lower, description: The lower end of a 95% interval of the need.}
      - {name: cells_upper, description: The upper end of it.}
      - {name: demand, description: The new cells wanted in this year.}
      - {name: converted, description: Those of them that are built.}
      - {name: shortfall, description: Those for which no open land is left.}
      - {name: built_cells, description: The cells built by the end of the year.}

  - name: growth_candidates
    description: The open cells of a zone in a tile that can win, as arrays in step with `cells`.
    config: {indexes: [{columns: [zone_id, role, origin]}]}
    columns:
      - name: role
        data_type: text
        description: "`forecast`, `edge`, `interpolated`, or `reserve` for the ensemble alone."
      - {name: origin, data_type: integer, description: The year of the map that they were open in.}
      - *zone
      - &tile_x {name: tile_x, data_type: integer}
      - &tile_y {name: tile_y, data_type: integer}
      - {name: cells, data_type: "integer[]"}
      - {name: scores, data_type: "float8[]"}
      - {name: distances, data_type: "float8[]", description: Cells to the nearest built one.}
      - {name: draws, data_type: "float8[]", description: Seeded numbers that break ties.}
      - {name: lights, data_type: "float8[]", description: "Weights, one year after another."}
      - {name: tree_scores, data_type: bytea, description: Each group of trees' score as float16.}

  - name: growth_conversions
    description: A cell that a model builds on, and the year in which it does.

  - name: growth_tiles
    description: A tile of a growth map, of edge growth, or of the weights of `growth_population`.
    config: {indexes: [{columns: [map, year, tile_x, tile_y]}]}
    columns:
      - {name: map, data_type: text}
      - *scenario
      - *year
      - *tile_x
      - *tile_y
      - {name: rast, data_type: raster}

  - name: growth_factors
    description: A source zone in a year ahead and a scenario, with its people per unit of weight.

  - name: growth_population_tiles
    description: A tile of a forecast population map.
    columns:
      - {name: rast, description: People per cell.}

  - name: growth_ledger
    description: A source zone, with the people that a `growth_population` map holds for it.
    data_tests: [balanced]
    columns:
      - *scenario
      - *year
      - *zone
      - {name: census, description: The zone's people in that year and scenario.}
      - {name: placed, description: "The zone's people, read back from the stored map."}
      - {name: fallback, description: "`area` or `point` if the zone had no weight; else null."}

  - name: growth_maps
    description: A tile of a growth map, in the form of `maps`.

unit_tests:
  - name: a_dip_builds_nothing_and_full_land_leaves_a_shortfall
    model: growth_demand
    # Half of the people live on built land, ten to a cell. So 2,000 people need 100 cells.
    given:
      - input: source('raw', 'records')
        rows:
          - {name: growth.plan, record: '{"first_year": 2010}'}
          - name: growth.people
            record: >-
              {"scenario": "s", "zone_id": "a", "people": [1800, 2000, 1900, 2000, 2200],
              "sources": ["census", "census", "census", "census", "extrapolated"]}
      - input: ref('growth_forecasts')
        format: csv
        rows: |
          zone_id,series,year,value
          a,ratio,2011,1
          a,ratio,2012,1
          a,ratio,2013,1
          a,ratio,2014,1
          a,built_density,2011,10
          a,built_density,2012,10
          a,built_density,2013,10
          a,built_density,2014,10
      - input: ref('growth_fits')
        rows:
          - {zone_id: a, series: built_cells, model: built_density, is_chosen: true}
          - {zone_id: a, series: built_cells, model: gross_density, is_chosen: false}
      - input: ref('growth_cells')
        rows:
          - {zone_id: a, year: 2010, count: 90}
          - {zone_id: a, year: null, count: 14}
    expect:
      format: csv
      rows: |
        year,population_source,built_population,needed_cells,demand,converted,shortfall,built_cells
        2011,census,1000,100,10,10,0,100
        2012,census,950,95,0,0,0,100
        2013,census,1000,100,0,0,0,100
        2014,extrapolated,1100,110,10,4,6,104

  - name: cells_convert_by_lit_score_then_nearness_then_draw
    model: growth_conversions
    # In 2011 lights put cell 4 (0.5) ahead of cell 1 (0.09). In 2012 cell 1 leads; then 2, 3 and 5
    # tie, 2 is farther from built land, and 5 has the lower draw.
    given:
      - input: ref('growth_history')
        rows: []
      - input: ref('growth_demand')
        rows:
          - {scenario: baseline, zone_id: a, year: 2011, converted: 1}
          - {scenario: baseline, zone_id: a, year: 2012, converted: 2}
      - input: ref('growth_candidates')
        format: csv
        rows: |
          role,origin,zone_id,cells,scores,distances,draws,lights
          forecast,2010,a,"{1,2,3}","{0.9,0.3,0.3}","{1,2,1}","{10,20,50}","{0.1,1,1,1,1,1}"
          forecast,2010,a,"{4,5}","{0.5,0.3}","{3,1}","{40,30}","{1,1,1,1}"
          edge,2010,a,"{1,3,5,2}",,"{1,1,1,2}","{10,50,30,20}",
    expect:
      format: csv
      rows: |
        model,year,cell
        forecast,2011,4
        forecast,2012,1
        forecast,2012,5
        edge,2011,1
        edge,2012,5
        edge,2012,3
