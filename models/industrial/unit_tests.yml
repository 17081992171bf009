unit_tests:
  - name: confusion_pools_areas_and_keeps_empty_entries
    model: industrial_confusion
    given:
      - input: ref('int_industrial_tested_cells')
        format: csv
        rows: |
          design,area,is_industrial,is_called_industrial
          full,a,true,true
          full,a,false,true
          full,b,true,true
          full,b,false,false
    expect:
      format: csv
      rows: |
        area,reference,predicted,cells
        a,industrial,industrial,1
        a,industrial,non_industrial,0
        a,non_industrial,industrial,1
        a,non_industrial,non_industrial,0
        b,industrial,industrial,1
        b,industrial,non_industrial,0
        b,non_industrial,industrial,0
        b,non_industrial,non_industrial,1
        ,industrial,industrial,2
        ,industrial,non_industrial,0
        ,non_industrial,industrial,1
        ,non_industrial,non_industrial,1

  - name: accuracy_of_a_fair_forest_and_of_one_that_finds_no_industry
    model: industrial_accuracy
    given:
      - input: ref('industrial_confusion')
        format: csv
        rows: |
          design,reference,predicted,cells
          full,industrial,industrial,12
          full,industrial,non_industrial,12
          full,non_industrial,industrial,3
          full,non_industrial,non_industrial,13
          blocks,industrial,industrial,0
          blocks,industrial,non_industrial,5
          blocks,non_industrial,industrial,0
          blocks,non_industrial,non_industrial,5
    expect:
      # By chance, (24 × 15 + 16 × 25) / 40² = 0.475 agree. Kappa is 0.15 / 0.525 = 2/7.
      format: csv
      rows: |
        design,cells,overall_accuracy,kappa,producers_industrial,users_industrial,producers_non_industrial,users_non_industrial
        full,40,0.625,0.2857142857142857,0.5,0.8,0.8125,0.52
        blocks,10,0.5,0,0,,1,0.5

  - name: shares_of_two_areas
    model: industrial_shares
    given:
      - input: ref('int_industrial_outcomes')
        format: csv
        rows: |
          area,hits,misses,false_alarms,rejections
          a,3,1,1,3
          b,0,0,0,8
    expect:
      # In a, r = (9 − 1) / √4⁴. Together, r = (33 − 1) / (4 × 12).
      format: csv
      rows: |
        area,cells,reference_pct,predicted_pct,difference_pct,correlation,share_correlation
        a,8,50,50,0,0.5,
        b,8,0,0,0,,
        ,16,25,25,0,0.6666666666666666,1

  - name: errors_are_banded_by_the_latest_map_that_is_not_later
    model: industrial_errors
    given:
      - input: ref('industrial_zones')
        format: csv
        rows: |
          year,level,zone_id,industrial_pct
          2000,wards,a,90
          2010,wards,a,0
          2010,wards,b,19.9
          2010,wards,c,20
          2010,wards,d,100
          2010,wards,unbuilt,
          2020,wards,a,90
      - input: ref('int_validation_zones')
        format: csv
        rows: |
          method,year,level,zone_id,census,estimate,relative_error_pct
          m,2015,wards,a,40,20,-50
          m,2015,wards,b,10,11,10
          m,2015,wards,c,25,50,100
          m,2015,wards,d,0,19,
          m,2015,wards,unbuilt,25,0,-100
    expect:
      format: csv
      rows: |
        from_pct,to_pct,zones,people_pct,mean_relative_error_pct,mae_pct
        0,20,2,50,-20,42
        20,40,1,25,100,100
        80,100,1,0,,
