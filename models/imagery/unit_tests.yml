unit_tests:
  - name: scores_pool_cells_and_not_patches
    description: >
      The errors are 0 and 0.5 in one patch, and six of 0 in the other. Pooled, the labels have a
      variance of 0.25, and the squared errors a mean of 0.03125.
    model: imagery_stratum_accuracy
    given:
      - input: ref('int_imagery_estimates')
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

  - name: the_lowest_validation_error_chooses_the_epoch
    model: imagery_networks
    given:
      - input: ref('int_imagery_fits')
        format: sql
        rows: |
          select * from (
              values
              ('unet', '{}'::jsonb, 0.25::float8, false),
              ('res_unet', '{}', 0.25, false),
              ('mean', '{}', 0.0625, true),
              ('forest', null, null, false)
          ) as fits (model, recipe, validation_mse, is_chosen)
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
        unet,30,20,50,false
        res_unet,20,20,50,false
        mean,30,,25,true

  - name: only_whole_coarse_cells_are_scored
    description: The errors of cell 1 cancel, cell 2 spans two patches, and cell 3 is not whole.
    model: int_imagery_coarse_accuracy
    given:
      - input: ref('int_imagery_estimates')
        format: sql
        rows: |
          select 'unet' as model, *
          from (
              values
              ('{1,1,2}'::bigint[], '{0,0.5,1}'::float8[], '{0.5,0,0.5}'::float8[]),
              ('{2,3}', '{0.5,1}', '{0.5,0}')
          ) as patches (coarse_cells, labels, estimates)
      - input: ref('int_imagery_plan')
        rows: [{coarse_rows: 1, coarse_cols: 2}]
    expect:
      format: csv
      rows: |
        cells,r2,bias_pct
        2,0.5,-12.5

  - name: the_test_area_has_no_say_in_the_strata
    description: Without it the mean is 0.25, and the upper quartile 0.375.
    model: imagery_patches
    given:
      - input: ref('int_imagery_patch_labels')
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
      - input: ref('int_imagery_plan')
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
