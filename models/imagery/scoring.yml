models:
  - name: imagery_tiles
    description: A tile of the built-up fraction, on the image's grid.
    config:
      indexes: [{columns: [tile_x, tile_y]}]
    columns:
      - {name: year, data_type: integer}
      - &tile_x {name: tile_x, data_type: integer}
      - &tile_y {name: tile_y, data_type: integer}
      - &rast {name: rast, data_type: raster}

  - name: imagery_layers
    description: A tile of the layer `built_fraction`, on the study's grid.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns: [{name: layer_id, data_type: text}, *tile_x, *tile_y, *rast]

  - name: imagery_estimates
    description: A test patch, with its cells' labels and one model's estimates in the same order.
    columns:
      - &model
        name: model
        data_type: text
        description: "A network, the baseline `forest`, or a layer named in `rivals`."
      - {name: patch_x, data_type: integer}
      - {name: patch_y, data_type: integer}
      - {name: in_test_area, data_type: boolean}
      - {name: labels, data_type: "float8[]"}
      - {name: estimates, data_type: "float8[]"}

  - name: imagery_examples
    description: One picture of a test patch, for comparing the models by eye.
    columns:
      - {name: stratum, data_type: text, description: "The patch's density. Each has one patch."}
      - {name: kind, data_type: text, description: "`band`, `labels` or `model`."}
      - {name: name, data_type: text, description: The name of the band or model.}
      - name: cells
        data_type: "float8[]"
        description: A square of values, row by row from the north-west, with NaN for unknown.

  - name: imagery_stratum_accuracy
    description: A model, scored on the test cells of one density stratum or of all.
    columns:
      - *model
      - {name: stratum, description: "The patches' density: `low`, `medium`, `high` or `all`."}
      - &cells
        name: cells
        description: The test cells scored. A rival is scored only where it has data.
      - {name: built_pct, description: Their mean label.}
      - &r2 {name: r2, description: The coefficient of determination.}
      - &rmse_pct {name: rmse_pct, description: "The root mean square error, in percentage points."}
      - &bias_pct
        {name: bias_pct, description: "The mean of estimate − label, in percentage points."}

  - name: imagery_accuracy
    description: A network, baseline or rival, scored on all test cells.
    data_tests:
      - scored_on_every_test_cell
    columns:
      - *model
      - *cells
      - *r2
      - *rmse_pct
      - *bias_pct
      - {name: is_chosen, description: True for the network that makes `built_fraction`.}

  - name: imagery_metrics
    description: A score of a model in a stratum, in the form of `metrics`.

  - name: imagery_maps
    description: A tile of the built-up fraction or of its labels, in the form of `maps`.

unit_tests:
  - name: scores_pool_cells_and_not_patches
    description: >
      The errors are 0 and 0.5 in one patch, and six of 0 in the other. Pooled, the labels have a
      variance of 0.25, and the squared errors a mean of 0.03125.
    model: imagery_stratum_accuracy
    given:
      - input: ref('imagery_estimates')
        format: sql
        rows: |
          select 'unet' as model, 0 as patch_y, false as in_test_area, *
          from (
              values
              (0, '{0,0}'::float8[], '{0,0.5}'::float8[]),
              (1, '{1,1,1,1,0,0}', '{1,1,1,1,0,0}')
          ) as patches (patch_x, labels, estimates)
      - input: ref('imagery_patches')
        format: csv
        rows: |
          patch_x,patch_y,in_test_area,stratum
          0,0,false,low
          1,0,false,high
    expect:
      format: csv
      rows: |
        stratum,cells,r2,bias_pct
        low,2,,25
        high,6,1,0
        all,8,0.875,6.25
