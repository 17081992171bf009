models:
  - name: land_use_classes
    description: A class of land use.
    columns:
      - {name: class, description: "Its number in the maps, from 1 in the study's order."}
      - {name: class_name, description: Its name.}
      - {name: codes, description: The values that stand for it in the study's own map.}
      - {name: is_fixed, description: Whether no cell may enter or leave it.}

  - name: land_use_anchors
    description: >
      A region's amount of a class in a year that was observed or that a table states. Class 0 is
      people. Land is in cells, unless `unit_m2` gives another unit. Each has one row up to the
      start: the map that the scenario starts from.

  - name: land_use_targets
    description: >
      A region's cells of a class, or its people, interpolated to the end of a step. Null for a
      class that a table leaves blank.

  - name: land_use_demand
    description: The whole cells that a region demands of a class at the end of a step, or null.

unit_tests:
  - name: land_use_targets_are_interpolated_between_anchors
    model: land_use_targets
    given:
      - input: source('raw', 'cell_areas')
        rows: []
      - input: source('raw', 'records')
        format: sql
        rows: |
          select 'land_use.steps' as name, 0 as position,
            jsonb_build_object('scenario', 's', 'start', 2000, 'year', year) as record
          from unnest(array[2004, 2010, 2015]) as year
      - input: ref('land_use_anchors')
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
    model: land_use_demand
    given:
      - input: ref('land_use_classes')
        format: csv
        rows: |
          class,class_name,is_fixed
          1,residential,false
          2,farm,false
          3,forest,false
          4,water,true
      - input: ref('land_use_targets')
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
