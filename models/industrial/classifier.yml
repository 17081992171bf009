models:
  - name: industrial_sampled_cells
    description: A labelled, built cell that was drawn for training or for testing.
    data_tests:
      - one_row_per: {arguments: {key: [cell]}} # so no test cell is trained on
    columns:
      - {name: cell, data_type: bigint, description: "Its number, row by row over the grid."}
      - {name: area, data_type: text, description: "Its zone of `areas`, if the study has those."}
      - {name: class, data_type: text, description: "`industrial`, `dense` or `other`."}
      - {name: labelled, data_type: bigint, description: The built cells of its class and area.}
      - {name: is_test, data_type: boolean, description: False for a training cell.}
      - {name: block, data_type: float8, description: The number of its spatial block.}
      - {name: features, data_type: bytea, description: "Its features, as float32."}

  - name: industrial_samples
    description: A class in an area, with the cells that were drawn from it.
    data_tests: [mostly_untrained]
    columns:
      - {name: area, description: The zone of `areas`. Null in a study without those.}
      - {name: class, description: "`industrial`, `dense` (residential) or `other`."}
      - {name: labelled_cells, description: The built cells that have this label.}
      - {name: training_cells, description: "Those drawn for training: at most 30%."}
      - {name: test_cells, description: Those drawn for testing.}

  - name: industrial_tuning
    description: A candidate of the full model's grid search.
    columns:
      - {name: trees, data_type: integer, description: The number of trees.}
      - {name: max_depth, data_type: integer, description: "Their greatest depth, or null for any."}
      - {name: min_split, data_type: integer, description: The fewest cells that a node may split.}
      - {name: min_leaf, data_type: integer, description: The fewest cells in a leaf.}
      - {name: oob_error, data_type: float8, description: The out-of-bag Brier score.}
      - {name: is_chosen, data_type: boolean, description: True for the lowest error.}

  - name: industrial_importance
    description: A feature of the full model.
    columns:
      - name: feature
        data_type: text
        description: "A layer, with any statistic and the side of its window: `height_mean_300m`."
      - name: importance
        data_type: float8
        description: The rise in a tree's out-of-bag error when the feature is shuffled.

  - name: industrial_tiles
    description: A tile with built cells, classified in one year.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns:
      - {name: layer_id, data_type: text, description: Its row in `layers`.}
      - {name: year, data_type: integer, description: "The year, if the buildings are a series."}
      - {name: tile_x, data_type: integer, description: The tile's column.}
      - {name: tile_y, data_type: integer, description: The tile's row.}
      - {name: rast, data_type: raster, description: "1 for an industrial cell, else 0."}
      - {name: votes, data_type: raster, description: The forest's votes. Nodata where unbuilt.}
      - name: outcome
        data_type: raster
        description: >
          For a labelled, built cell: 1, plus 1 if it is mapped industrial, plus 2 if it is
          labelled so. Other cells are 0. Null in other years than that of the labels.

  - name: industrial_maps
    description: A tile of one of the workflow's three maps, in the form of `maps`.
