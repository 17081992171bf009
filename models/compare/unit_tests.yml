unit_tests:
  - name: gofr_and_errors_from_sums
    model: map_accuracy
    given:
      - {input: ref('int_compare_withheld'), rows: []}
      # The reference is 0, 0, 4, 4: its squared deviation is 16. `off` is 0, 4, 4, 8, in two parts.
      - input: ref('int_compare_sums')
        format: csv
        rows: |
          map,resolution,zone_id,cells,estimate,reference,estimate_squares,reference_squares,squared_error
          same,1km,,4,8,8,32,32,0
          flat,1km,,4,8,8,16,32,16
          double,1km,,4,16,8,128,32,32
          off,1km,,3,12,4,80,16,32
          off,1km,z,1,4,4,16,16,0
          nobody,1km,,4,0,8,0,32,32
      - input: ref('map_correspondence')
        format: csv
        rows: |
          map,resolution,zone_id,window_cells,doc
          same,1km,,1,1
          same,1km,,2,1
          flat,1km,,1,1
          flat,1km,,3,0
          off,1km,z,1,0.5
    expect:
      # Halved, `off` is 0, 2, 2, 4, with a squared error of 8. One cell alone has no deviation.
      # The `wdoc` of `flat` is the mean of 1, an interpolated 0.5 and 0, weighted by 1, e^-0.1 and e^-0.2.
      format: csv
      rows: |
        map,zone_id,cells,gofr,gofr_normalised,r2,bias,rmse,wdoc,rank
        same,,4,0,0,1,0,0,1,1
        flat,,4,1,1,0,0,2,0.533277897877599,2
        double,,4,2,0,-1,2,2.8284271247461903,,3
        off,,4,2,0.5,-1,2,2.8284271247461903,,3
        off,z,1,,,,0,0,0.5,
        nobody,,4,2,,-1,-2,2.8284271247461903,,3

  - name: a_misplaced_person_counts_once
    model: map_correspondence
    given:
      - {input: ref('int_compare_withheld'), rows: []}
      - input: ref('int_compare_gaps')
        format: csv
        rows: |
          map,resolution,size,gap,reference
          m,native,2,10,20
          m,1km,3,0,20
          m,1km,4,6,0
      - input: ref('compared_maps')
        rows: [{map: m, cell_m: 100, cells_per_km: 10}]
    expect:
      format: csv
      rows: |
        window_cells,window_m,doc
        2,200,0.75
        3,3000,1
        4,4000,

  - name: summaries_of_four_maps
    model: map_summary
    given:
      - &densities
        input: ref('stg_compare_densities')
        rows:
          - {empty_below: 0.1, urban_above: 1000, class_breaks: '{0, 1, 50, 250, 1000}', ratio: 1.2, lowest_power: 0.001}
      - input: ref('int_compare_bins')
        format: csv
        rows: |
          map,resolution,pairing,low,high,cells,km2,people,highest
          steep,1km,,0.1,0.1,10,10,1,0.4
          steep,1km,cells,0.02,0.03,8,8,0.2,0.025
          steep,1km,cells,0.39,0.41,2,2,0.8,0.4
          flat,1km,,1000,1000,10,10,10000,1000
          flat,1km,cells,1000,1000,10,10,10000,1000
          edges,1km,,0.1,0.1,3,3,0.25,0.1
          edges,1km,,1000,1020,1,1,1010,1010
          edges,1km,cells,0,0,1,1,0,0
          edges,1km,cells,0.1,0.1,2,2,0.25,0.1
          edges,1km,cells,1000,1020,1,1,1010,1010
          nobody,1km,,0,0,5,5,0,0
          nobody,1km,cells,0,0,5,5,0,0
    expect:
      # In `flat`, the sixth cell is the first at which 5/10 of the cells is below 6/10 of people.
      format: csv
      rows: |
        map,cells,total,max_density,empty_pct,urban_pct,pareto_number
        steep,10,1,0.4,80,0,20
        flat,10,10000,1000,0,0,50
        edges,4,1010.25,1010,25,25,25
        nobody,5,0,0,100,0,

  - name: distributions_by_area_and_by_people
    model: map_distribution
    given:
      - *densities
      - input: ref('int_compare_bins')
        format: csv
        rows: |
          map,resolution,low,cells,km2,people
          m,1km,0,5,5,0
          m,1km,1,1,1,1
          m,1km,1.1,1,1,1
          m,1km,1.2,3,3,6
    expect:
      format: csv
      rows: |
        density_from,cells,people,cumulative_area_pct,cumulative_people_pct
        0,5,0,50,0
        1,2,2,70,25
        1.2,3,6,100,100

  - name: pairs_merge_into_powers
    model: map_pairs
    given:
      - *densities
      - input: ref('int_compare_bins')
        format: csv
        rows: |
          map,resolution,pairing,low,reference_low,cells
          m,1km,people,1,0,2
          m,1km,people,1.1,0,3
          m,1km,people,1.1,1.3,4
          m,1km,,1,,9
    expect:
      format: csv
      rows: |
        map_from,map_to,reference_from,cells
        1,1.2,0,5
        1,1.2,1.2,4

  - name: a_cell_on_a_threshold_is_not_above_it
    model: map_profiles
    given:
      - input: ref('int_compare_bins')
        format: csv
        rows: |
          map,resolution,pairing,high,reference_high,cells
          m,1km,density,60,70,3
          m,1km,density,60,50,1
          m,1km,density,0,70,3
          m,1km,density,50,0,1
          m,1km,people,60,70,99
      - input: ref('stg_compare_thresholds')
        rows: [{threshold: 50}, {threshold: 80}]
    expect:
      format: csv
      rows: |
        threshold,true_positives,false_positives,false_negatives,true_negatives,accuracy,recall,precision
        50,3,1,3,1,0.5,0.5,0.75
        80,0,0,0,8,1,,

  - name: classes_include_their_lower_bound
    model: map_classes
    given:
      - *densities
      - input: ref('int_compare_bins')
        format: csv
        rows: |
          map,resolution,pairing,low,reference_low,cells,people
          m,1km,,0,,2,0
          m,1km,,250,,4,1000
          m,1km,,1000,,2,3000
          m,1km,density,0,0,2,
          m,1km,density,250,250,2,
          m,1km,density,250,1000,2,
          m,1km,density,1000,1000,2,
    expect:
      format: csv
      rows: |
        density_from,cells_pct,people_pct,accuracy,recall,precision
        0,25,0,1,1,1
        1,0,0,1,,
        50,0,0,1,,
        250,50,25,0.75,1,0.5
        1000,25,75,0.75,0.5,1

  - name: risk_is_weighted_by_people_with_data
    model: map_risk
    given:
      - &risks
        input: ref('int_compare_risk_bins')
        format: csv
        rows: |
          map,risk_from,risk_to,lowest,people,burden
          m,0,1,0.5,20,10
          m,0,1,1,10,10
          m,2,3,3,10,30
          m,,,,7,
    expect:
      rows: [{people: 40, people_without_data: 7, mean_risk: 1.25}]

  - name: people_on_a_risk_threshold_are_not_above_it
    model: map_risk_thresholds
    given:
      - *risks
      - input: ref('stg_compare_risk')
        rows: [{thresholds: '{0.5, 3}'}]
    expect:
      rows: [{threshold: 0.5, people: 20, people_pct: 50}, {threshold: 3, people: 0, people_pct: 0}]

  - name: people_are_distributed_over_bins_of_risk
    model: map_risk_distribution
    given: [*risks]
    expect:
      format: csv
      rows: |
        risk_to,people,people_pct,cumulative_pct
        1,30,75,75
        3,10,25,100
