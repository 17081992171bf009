models:
  - name: growth_overlays
    description: A tile of every model's map laid over what was seen. The report draws from it.
    config: {indexes: [{columns: [reference, year, tile_x, tile_y]}]}
    columns:
      - &reference
        name: reference
        data_type: text
        description: "What the maps are scored against: `observed` built land, or `footprints`."
      - &year {name: year, data_type: integer, description: The forecast year.}
      - {name: tile_x, data_type: integer, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, data_type: integer, description: "The tile's row, from 0 in the north."}
      - name: rast
        data_type: raster
        description: >
          A sum of 1 if the cell has data, 2 if built at the start, 4 if built in the reference,
          the bit of each model that has it built, and 131,072 for each percent of probability.
      - {name: models, data_type: jsonb, description: Each model's bit.}

  - name: growth_counts
    description: The cells of a zone that hold one code of an overlay.

  - name: growth_scores
    description: A model in a year, scored against one reference, in one zone or everywhere.
    columns:
      - *reference
      - &model
        name: model
        description: "`forecast`, `no_change`, `edge`, a rival or, against footprints, `observed`."
      - *year
      - {name: zone_id, description: The source zone. Null for all zones together.}
      - {name: true_positives, description: Cells built in both the model and the reference.}
      - {name: false_negatives, description: Cells built in the reference alone.}
      - {name: false_positives, description: Cells built in the model alone.}
      - &hits {name: hits, description: Cells open at the start that both have built.}
      - &misses {name: misses, description: Those that the reference alone has built.}
      - &false_alarms {name: false_alarms, description: Those that the model alone has built.}
      - &reverted
        name: reverted_cells
        description: Cells built at the start that the reference shows open.
      - &recall {name: recall, description: The share of the reference's extent that the model has.}
      - &precision {name: precision, description: The share of the model's extent that is right.}
      - &f1 {name: f1, description: The harmonic mean of recall and precision.}
      - &merit {name: figure_of_merit, description: "Hits over hits, misses and false alarms."}
      - &quantity
        name: quantity_error
        description: The wrong cells that come of building too many or too few.
      - &allocation
        name: allocation_error
        description: The wrong cells that come of building in the wrong places.
      - &hindsight
        name: hindsight
        description: "The layer of lights, if the model used it, since it dates from the years ahead."

  - name: growth_accuracy
    description: A model in a year, scored against the observed built land of all zones.
    columns:
      - *model
      - *year
      - *hits
      - *misses
      - *false_alarms
      - *merit
      - *quantity
      - *allocation
      - *recall
      - *precision
      - *f1
      - *reverted
      - *hindsight

  - name: growth_reliability
    description: The cells, open at the start, in one band of `growth_probability` in a year.
    columns:
      - *year
      - {name: up_to_pct, description: The top of the ten-point band. 0 holds cells never built on.}
      - {name: cells, description: The cells in the band.}
      - {name: built_cells, description: Those observed to be built.}
      - {name: forecast_pct, description: Their mean probability.}
      - {name: observed_pct, description: The share observed to be built.}
      - {name: brier, description: The mean squared error of their probabilities.}

  - name: growth_metrics
    description: A score of a growth model, in the form of `metrics`.

unit_tests:
  - name: extent_and_change_are_scored_apart
    model: growth_scores
    # Codes: 15 stayed built, 11 reverted, 13 a hit, 5 a miss, 9 a false alarm, 1 stayed open.
    given:
      - input: source('raw', 'records')
        rows: []
      - input: ref('growth_overlays')
        rows:
          - {reference: observed, year: 2015, models: '{"forecast": 8, "no_change": 2}'}
      - input: ref('growth_counts')
        format: csv
        rows: |
          reference,year,zone_id,code,cells
          observed,2015,a,15,8
          observed,2015,a,11,2
          observed,2015,a,13,4
          observed,2015,a,5,4
          observed,2015,a,9,2
          observed,2015,b,1,50
    expect:
      format: csv
      rows: |
        model,zone_id,hits,misses,false_alarms,figure_of_merit,quantity_error,allocation_error,recall,precision,reverted_cells
        forecast,a,4,4,2,0.4,2,4,0.75,0.75,2
        forecast,b,0,0,0,,0,0,,,0
        forecast,,4,4,2,0.4,2,4,0.75,0.75,2
        no_change,a,0,8,0,0,8,0,0.5,0.8,2
        no_change,b,0,0,0,,0,0,,,0
        no_change,,0,8,0,0,8,0,0.5,0.8,2

  - name: probabilities_are_banded_on_open_land
    model: growth_reliability
    # 50% is 6,553,600 and 100% is 13,107,200. The last row was built at the start.
    given:
      - input: ref('growth_counts')
        format: csv
        rows: |
          reference,year,code,cells
          observed,2015,1,9
          observed,2015,5,1
          observed,2015,6553601,3
          observed,2015,6553605,1
          observed,2015,13107207,20
    expect:
      format: csv
      rows: |
        up_to_pct,cells,built_cells,forecast_pct,observed_pct,brier
        0,10,1,0,10,0.1
        50,4,1,50,25,0.25
