models:
  - name: imagery_examples
    description: One picture of a test patch, for comparing the models by eye.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [stratum, kind, name]}}
    columns:
      - {name: stratum, data_type: text, description: The patch's density. Each has one patch.}
      - {name: kind, data_type: text, description: "`band`, `labels` or `model`."}
      - {name: name, data_type: text, description: The name of the band or model.}
      - name: cells
        data_type: float8[]
        description: A square of values, row by row from the north-west, with NaN for unknown.

  - name: imagery_stratum_accuracy
    description: A model, scored on the test cells of one density stratum or of all.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, stratum]}}
    columns:
      - &model
        name: model
        data_type: text
        description: >
          A network, their `mean`, the baseline `forest` or `boosted`, the `stored` model before
          fine-tuning, or a layer named in `rivals`.
      - {name: stratum, data_type: text, description: "The patches' density: `low`, `medium`, `high` or `all`."}
      - &cells
        name: cells
        data_type: bigint
        description: The test cells scored, which are those where every rival has data.
      - &built_pct {name: built_pct, data_type: float8, description: Their mean label.}
      - &r2 {name: r2, data_type: float8, description: The coefficient of determination.}
      - &rmse_pct {name: rmse_pct, data_type: float8, description: "The root mean square error, in percentage points."}
      - &bias_pct
        name: bias_pct
        data_type: float8
        description: The mean of estimate − label, in percentage points.

  - name: imagery_accuracy
    description: A network, baseline or rival, scored on all test cells.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model]}}
      - ecumene_scored_on_the_same_test_cells
    columns:
      - *model
      - *cells
      - *r2
      - *rmse_pct
      - *bias_pct
      - {name: is_chosen, data_type: boolean, description: True for the model that makes `built_fraction`.}
      - {name: cells_100m, data_type: bigint, description: The cells of about 100 m that consist wholly of scored cells.}
      - {name: r2_100m, data_type: float8, description: The coefficient of determination of their means.}
      - {name: rmse_100m_pct, data_type: float8, description: "The root mean square error of their means, in percentage points."}

  - name: imagery_patches
    description: A square of labelled cells, which trains, validates or tests as a whole.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [patch_x, patch_y, in_test_area]}}
    columns:
      - {name: patch_x, data_type: integer, description: "The patch's column, from 0 in the west."}
      - {name: patch_y, data_type: integer, description: "The patch's row, from 0 in the north."}
      - name: in_test_area
        data_type: boolean
        description: Whether the cells touch `test_area`. A patch on its edge has a row for each side.
      - {name: cells, data_type: integer, description: "The labelled, clear cells."}
      - *built_pct
      - {name: stratum, data_type: text, description: "Its density: `low`, `medium` or `high`."}
      - {name: split, data_type: text, description: "`train`, `validation` or `test`."}
      - {name: geom, data_type: "geometry(Polygon,4326)", description: An outline around the whole square.}

  - name: imagery_losses
    description: An epoch of a network's training, before its last fit. Losses are null if it has diverged.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, epoch]}}
    columns:
      - &imagery_losses_model
        name: model
        data_type: text
        description: "The network: `unet`, `res_unet` or `attention_unet`."
      - {name: epoch, data_type: integer, description: "The epoch, from 1."}
      - {name: step, data_type: integer, description: The batches learned from by its end.}
      - name: train_loss
        data_type: float8
        description: The mean loss of its batches, which are augmented and favour built land.
      - {name: validation_loss, data_type: float8, description: The mean loss of the validation cells at its end.}
      - &validation_rmse_pct
        name: validation_rmse_pct
        data_type: float8
        description: The root mean square error of the validation cells, in percentage points.

  - name: imagery_search
    description: A trial of the successive-halving search.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model, round, learning_rate, activation, optimizer, loss]}}
    columns:
      - *imagery_losses_model
      - {name: round, data_type: integer, description: "The round, from 1. The best third go on to the next."}
      - {name: steps, data_type: integer, description: The batches that the trial learned from.}
      - &learning_rate {name: learning_rate, data_type: float8, description: The learning rate at its peak.}
      - &activation {name: activation, data_type: text, description: The activation of the hidden layers.}
      - &optimizer {name: optimizer, data_type: text, description: The optimizer.}
      - &loss {name: loss, data_type: text, description: The loss function.}
      - *validation_rmse_pct

  - name: imagery_networks
    description: A network as it stood after its best epoch, or the mean of the networks.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [model]}}
    columns:
      - {name: model, data_type: text, description: "`unet`, `res_unet`, `attention_unet`, or their `mean`."}
      - *learning_rate
      - *activation
      - *optimizer
      - *loss
      - {name: steps, data_type: integer, description: The batches learned from before it stopped; 0 if it was stored.}
      - {name: best_step, data_type: integer, description: The step whose weights were kept.}
      - *validation_rmse_pct
      - name: is_chosen
        data_type: boolean
        description: True for the model that makes `built_fraction`, which is the mean or the only network.
