unit_tests:
  - name: land_use_targets_are_interpolated_between_anchors
    model: int_land_use_targets
    given:
      - input: ref('stg_cell_areas')
        rows: []
      - {input: ref('stg_land_use_plan'), rows: []}
      - input: ref('stg_land_use_steps')
        rows:
          - {scenario: s, start: 2000, year: 2004}
          - {scenario: s, start: 2000, year: 2010}
          - {scenario: s, start: 2000, year: 2015}
      - input: ref('int_land_use_anchors')
        format: csv
        rows: |
          scenario,zone_id,year,class,amount
          s,a,2000,1,100
          s,a,2010,1,150
          s,a,2020,1,130
          s,a,2000,2,7
    expect:
      format: csv
      rows: |
        year,class,start_amount,amount
        2004,1,100,120
        2010,1,100,150
        2015,1,100,140
        2004,2,7,
        2010,2,7,
        2015,2,7,

  - name: land_use_demand_is_whole_cells_that_fill_the_region
    model: int_land_use_demand
    given:
      - input: ref('stg_land_use_plan')
        rows: [{area_tolerance: 0.005}]
      - input: ref('land_use_classes')
        format: csv
        rows: |
          class,class_name,is_fixed
          1,residential,false
          2,farm,false
          3,forest,false
          4,water,true
      - input: ref('int_land_use_targets')
        format: csv
        rows: |
          scenario,year,zone_id,class,start_amount,amount,is_from_area
          s,2030,blank,1,10,20.4,false
          s,2030,blank,2,60,,false
          s,2030,blank,3,30,,false
          s,2030,blank,4,5,,false
          s,2030,near,1,100,200.8,true
          s,2030,near,2,500,502,true
          s,2030,near,3,400,301.2,true
          s,2030,thirds,1,0,3.4,false
          s,2030,thirds,2,5,3.3,false
          s,2030,thirds,3,5,3.3,false
          s,2030,over,1,10,30,true
          s,2030,over,2,90,80,true
    expect:
      # `near` is 0.4% over, and is scaled to its 1,000 cells. `over` is left to be refused.
      # In `thirds`, the spare cell passes over residential land, which rounds to its nearest.
      format: csv
      rows: |
        zone_id,class,cells
        blank,1,20
        blank,2,
        blank,3,
        blank,4,5
        near,1,200
        near,2,500
        near,3,300
        thirds,1,3
        thirds,2,4
        thirds,3,3
        over,1,30
        over,2,80

  - name: land_use_pixel_scores
    model: land_use_pixels
    given:
      - input: ref('int_land_use_tallies')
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
      - input: ref('int_land_use_gaps')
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
      - input: ref('stg_land_use_plan')
        format: sql
        rows: select ln(2::float8) as window_decay, null::text as level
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
