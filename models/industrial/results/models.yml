models:
  - name: industrial_confusion
    description: One of the four entries of a design's confusion matrix.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [design, area, reference, predicted]}}
      - ecumene_evenly_tested
    columns:
      - &design
        name: design
        data_type: text
        description: >
          What the forest learned from: `full` every area, `internal` the tested area, `external` the other
          areas, `blocks` other spatial blocks, and `transfer` another study.
      - &area {name: area, data_type: text, description: "The zone of `areas`, or null for all together."}
      - {name: reference, data_type: text, description: "The label: `industrial` or `non_industrial`."}
      - {name: predicted, data_type: text, description: "The forest's answer, in the same words."}
      - &cells {name: cells, data_type: integer, description: The number of test cells.}

  - name: industrial_accuracy
    description: A test design, scored on as many industrial cells as others.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [design, area]}}
    columns:
      - *design
      - *area
      - *cells
      - {name: overall_accuracy, data_type: float8, description: The share classified rightly. Chance gives 0.5.}
      - {name: kappa, data_type: float8, description: Cohen's kappa.}
      - {name: producers_industrial, data_type: float8, description: The share of industrial cells that were found.}
      - {name: users_industrial, data_type: float8, description: The share of cells called industrial that are so.}
      - {name: producers_non_industrial, data_type: float8, description: The share of other cells that were found.}
      - name: users_non_industrial
        data_type: float8
        description: The share of cells called non-industrial that are so.

  - name: industrial_shares
    description: An area's industrial share by the labels and by the map, training cells included.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [area]}}
    columns:
      - *area
      - {name: cells, data_type: bigint, description: "The labelled, built cells."}
      - {name: reference_pct, data_type: float8, description: Those labelled industrial. The rest are non-industrial.}
      - {name: predicted_pct, data_type: float8, description: Those mapped industrial.}
      - {name: difference_pct, data_type: float8, description: "Predicted − reference, in points."}
      - {name: correlation, data_type: float8, description: "Pearson's r of the labels and the map, cell by cell."}
      - name: share_correlation
        data_type: float8
        description: Pearson's r of the two shares across areas. Only in the row of all together.

  - name: industrial_samples
    description: A class in an area, with the cells that were drawn from it.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [area, class]}}
      - ecumene_mostly_untrained
    columns:
      - {name: area, data_type: text, description: The zone of `areas`. Null in a study without those.}
      - {name: class, data_type: text, description: "`industrial`, `dense` (residential) or `other`."}
      - {name: labelled_cells, data_type: bigint, description: The built cells that have this label.}
      - {name: training_cells, data_type: integer, description: "Those drawn for training: at most 30%."}
      - {name: test_cells, data_type: integer, description: Those drawn for testing.}

  - name: industrial_tuning
    description: A candidate of the full model's grid search.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [trees, max_depth, min_split, min_leaf]}}
    columns:
      - {name: trees, data_type: integer, description: The number of trees.}
      - {name: max_depth, data_type: integer, description: "Their greatest depth, or null for any."}
      - {name: min_split, data_type: integer, description: The fewest cells that a node may split.}
      - {name: min_leaf, data_type: integer, description: The fewest cells in a leaf.}
      - {name: oob_error, data_type: float8, description: The out-of-bag Brier score.}
      - {name: is_chosen, data_type: boolean, description: True for the lowest error.}

  - name: industrial_importance
    description: A feature of the full model.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [feature]}}
    columns:
      - name: feature
        data_type: text
        description: "A layer, with any statistic and the side of its window: `height_mean_300m`."
      - name: importance
        data_type: float8
        description: The rise in a tree's out-of-bag error when the feature is shuffled.

  - name: industrial_zones
    description: A zone of any level, with the industrial share of its built cells.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [year, level, zone_id]}}
    columns:
      - {name: year, data_type: integer, description: "The map's year, if the buildings are a series."}
      - &level {name: level, data_type: text, description: "The level of zones, as the study names it."}
      - {name: zone_id, data_type: text, description: The zone.}
      - {name: label, data_type: text, description: "The zone's name, or else its id."}
      - {name: built_cells, data_type: float8, description: "Its built cells, by exact cover. Null where `fraction` has no data."}
      - {name: industrial_cells, data_type: float8, description: Those mapped industrial.}
      - {name: industrial_pct, data_type: float8, description: Their share. Null where nothing is built.}
      - {name: geom, data_type: "geometry(MultiPolygon,4326)", description: The zone's outline.}
      - {name: industrial_level, data_type: text, description: "`low` under 10%, `high` over 20%, else `medium`."}

  - name: industrial_errors
    description: A population method's error in the validation zones of like industrial share.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, level, from_pct]}}
    columns:
      - {name: method, data_type: text, description: The population method.}
      - {name: year, data_type: integer, description: The census year.}
      - *level
      - {name: from_pct, data_type: integer, description: "The lowest industrial share of the band, which it includes."}
      - {name: to_pct, data_type: integer, description: The band's upper bound. Only 100 is included.}
      - {name: zones, data_type: integer, description: The number of zones in the band.}
      - {name: people, data_type: float8, description: The people counted in them.}
      - {name: people_pct, data_type: float8, description: Their share of the level's people.}
      - name: mean_relative_error_pct
        data_type: float8
        description: The mean of (estimate − census) / census, over the zones that count anyone.
      - {name: mae_pct, data_type: float8, description: The mean absolute error over the mean census.}
