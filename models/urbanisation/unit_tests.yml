unit_tests:
  - name: half_makes_a_city_but_not_a_rural_zone
    model: zone_urbanisation
    given:
      - input: ref('int_urbanisation_zone_sums')
        format: csv
        rows: |
          zone_id,in_centres,in_clusters,in_rural,code_if_empty
          half_in_centres,50,0,50,
          half_rural,10,40,50,
          mostly_rural,49,0,51,
          park,0,0,0,3
    expect:
      format: csv
      rows: |
        zone_id,code,degree,people,centre_pct,cluster_pct,rural_pct
        half_in_centres,3,city,100,50,0,50
        half_rural,2,town,100,10,40,50
        mostly_rural,1,rural,100,49,0,51
        park,3,city,0,,,

  - name: zones_are_scored_in_the_degree_that_they_had_at_the_census
    model: population_accuracy_by_degree
    given:
      - input: ref('int_validation_zones')
        format: csv
        rows: |
          method,year,level,zone_id,census,estimate
          m,2020,wards,a,10,11
          m,2020,wards,b,30,23
          m,2020,wards,c,8,10
      - input: ref('zone_urbanisation')
        format: csv
        rows: |
          year,level,zone_id,degree
          2000,wards,a,town
          2015,wards,a,city
          2015,wards,b,city
          2015,wards,c,rural
          2021,wards,c,town
    expect:
      # In the cities, errors of 1 and −7 against a mean of 20 and a variance of 100.
      format: csv
      rows: |
        degree,zones,census,mae,mae_pct,rmse,bias,r2
        city,2,40,4,20,5,-3,0.75
        rural,1,8,2,25,2,2,

  - name: classes_count_their_cells_and_people
    model: urbanisation_classes
    given:
      - input: ref('stg_urbanisation_classes')
        rows: [{code: 30, class: urban centre}, {code: 22, class: semi-dense urban cluster}]
      - input: ref('int_urbanisation_counts')
        format: csv
        rows: |
          year,code,level1_code,cells,people,people_pct
          2020,30,3,2,75,75
          2020,22,2,3,15,15
          2020,22,1,1,10,10
    expect:
      format: csv
      rows: |
        code,class,level1_code,cells,people,people_pct
        30,urban centre,3,2,75,75
        22,semi-dense urban cluster,,4,25,25
