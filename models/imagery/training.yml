models:
  - name: imagery_plan
    description: The one row of the workflow's settings, with the image's grid.

  - name: imagery_patch_labels
    description: A patch that has labelled, clear cells.
    columns:
      - &patch_x
        {name: patch_x, data_type: integer, description: "The patch's column, from 0 in the west."}
      - &patch_y
        {name: patch_y, data_type: integer, description: "The patch's row, from 0 in the north."}
      - &in_test_area
        name: in_test_area
        data_type: boolean
        description: >
          Whether the cells touch `test_area`. A patch on its edge has a row for each side.
      - &cells {name: cells, data_type: integer, description: "The labelled, clear cells."}
      - {name: built_share, data_type: float8}

  - name: imagery_patches
    description: A square of labelled cells, which trains, validates or tests as a whole.
    data_tests:
      - one_row_per: {arguments: {key: [patch_x, patch_y, in_test_area]}}
    columns:
      - *patch_x
      - *patch_y
      - *in_test_area
      - *cells
      - {name: built_pct, description: Their mean label.}
      - {name: stratum, description: "Its density: `low`, `medium` or `high`."}
      - {name: split, description: "`train`, `validation` or `test`."}
      - {name: geom, description: An outline around the whole square.}

  - name: imagery_fits
    description: A fitted network, or the baseline forest, which has no recipe.
    columns:
      - &model
        name: model
        data_type: text
        description: "The network: `unet`, `res_unet` or `attention_unet`."
      - {name: recipe, data_type: jsonb}
      - {name: epochs, data_type: jsonb}
      - {name: trials, data_type: jsonb}
      - {name: payload, data_type: bytea}

  - name: imagery_losses
    description: An epoch of a network's training. Losses are null if it has diverged.
    columns:
      - *model
      - {name: epoch, description: "The epoch, from 1."}
      - {name: step, description: The batches learned from by its end.}
      - name: train_loss
        description: The mean loss of its batches, which are augmented and favour built land.
      - {name: validation_loss, description: The mean loss of the validation cells at its end.}
      - &validation_rmse_pct
        name: validation_rmse_pct
        description: The root mean square error of the validation cells, in percentage points.

  - name: imagery_search
    description: A trial of the successive-halving search.
    columns:
      - *model
      - {name: round, description: "The round, from 1. The best third go on to the next."}
      - {name: steps, description: The batches that the trial learned from.}
      - &learning_rate {name: learning_rate, description: The learning rate at its peak.}
      - &activation {name: activation, description: The activation of the hidden layers.}
      - &optimizer {name: optimizer, description: The optimizer.}
      - &loss {name: loss, description: The loss function.}
      - *validation_rmse_pct

  - name: imagery_networks
    description: A network, as it stood after its best epoch.
    columns:
      - *model
      - *learning_rate
      - *activation
      - *optimizer
      - *loss
      - {name: steps, description: "The batches learned from before it stopped; 0 if it was stored."}
      - {name: best_step, description: The step whose weights were kept.}
      - *validation_rmse_pct
      - name: is_chosen
        description: True for the lowest validation error. That network makes `built_fraction`.

unit_tests:
  - name: the_lowest_validation_error_chooses_the_epoch_and_the_network
    model: imagery_networks
    given:
      - input: ref('imagery_fits')
        format: sql
        rows: |
          select * from (
              values ('unet', '{}'::jsonb), ('res_unet', '{}'), ('forest', null)
          ) as fits (model, recipe)
      - input: ref('imagery_losses')
        format: csv
        rows: |
          model,step,validation_rmse_pct
          unet,10,9
          unet,20,7
          unet,30,12
          res_unet,10,10
          res_unet,20,8
    expect:
      format: csv
      rows: |
        model,steps,best_step,validation_rmse_pct,is_chosen
        unet,30,20,7,true
        res_unet,20,20,8,false

  - name: the_test_area_has_no_say_in_the_strata
    description: Without it the mean is 0.25, and the upper quartile 0.375.
    model: imagery_patches
    given:
      - input: ref('imagery_patch_labels')
        format: csv
        rows: |
          patch_x,patch_y,in_test_area,built_share
          0,0,false,0
          1,0,false,0.09375
          2,0,false,0.28125
          3,0,false,0.375
          4,0,false,0.5
          5,0,true,1
          6,0,true,0.25
      - input: ref('imagery_plan')
        rows: [{seed: 0, trains: true, has_test_area: true}]
    expect:
      format: csv
      rows: |
        patch_x,stratum
        0,low
        1,low
        2,medium
        3,medium
        4,high
        5,high
        6,low
