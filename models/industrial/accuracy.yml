models:
  - name: industrial_tested_cells
    description: A test cell, as one design classified it.
    columns:
      - {name: design, data_type: text, description: The test design.}
      - {name: area, data_type: text, description: "Its zone of `areas`, if the study has those."}
      - {name: is_industrial, data_type: boolean, description: Its label.}
      - {name: is_called_industrial, data_type: boolean, description: The forest's answer.}

  - name: industrial_confusion
    description: One of the four entries of a design's confusion matrix.
    data_tests: [evenly_tested]
    columns:
      - &design
        name: design
        description: >
          What the forest learned from: `full` every area, `internal` the tested area, `external`
          the other areas, `blocks` other spatial blocks, and `transfer` another study.
      - &area {name: area, description: "The zone of `areas`, or null for all together."}
      - {name: reference, description: "The label: `industrial` or `non_industrial`."}
      - {name: predicted, description: "The forest's answer, in the same words."}
      - {name: cells, description: The number of test cells.}

  - name: industrial_accuracy
    description: A test design, scored on as many industrial cells as others.
    data_tests:
      - one_row_per: {arguments: {key: [design, area]}}
    columns:
      - *design
      - *area
      - {name: cells, description: The number of test cells.}
      - {name: overall_accuracy, description: The share classified rightly. Chance gives 0.5.}
      - {name: kappa, description: Cohen's kappa.}
      - {name: producers_industrial, description: The share of industrial cells that were found.}
      - {name: users_industrial, description: The share of cells called industrial that are so.}
      - {name: producers_non_industrial, description: The share of other cells that were found.}
      - name: users_non_industrial
        description: The share of cells called non-industrial that are so.

  - name: industrial_outcomes
    description: An area, with the confusion matrix of the map over all its labelled, built cells.

  - name: industrial_shares
    description: An area's industrial share by the labels and by the map, training cells included.
    columns:
      - *area
      - {name: cells, description: "The labelled, built cells."}
      - {name: reference_pct, description: Those labelled industrial. The rest are non-industrial.}
      - {name: predicted_pct, description: Those mapped industrial.}
      - {name: difference_pct, description: "Predicted − reference, in points."}
      - {name: correlation, description: "Pearson's r of the labels and the map, cell by cell."}
      - name: share_correlation
        description: Pearson's r of the two shares across areas. Only in the row of all together.

  - name: industrial_metrics
    description: A score of the industrial workflow, in the form of `metrics`.

unit_tests:
  - name: confusion_pools_areas_and_keeps_empty_entries
    model: industrial_confusion
    given:
      - input: ref('industrial_tested_cells')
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
      - input: ref('industrial_outcomes')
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
