models:
  - name: zone_estimates
    description: A zone of any level, with a map's people in it. `zone_population` adds its shape.
    config:
      indexes: [{columns: [level, zone_id]}]
    data_tests:
      - one_row_per: {arguments: {key: [method, year, level, zone_id]}}
    columns:
      - &method {name: method, description: "The population method, as the study names it."}
      - &year {name: year, description: The census year.}
      - &level {name: level, description: "The level of zones, as the study names it."}
      - &zone_id {name: zone_id, description: The zone.}
      - &census {name: census, description: "The people counted in the zone that year, if any."}
      - &estimate
        name: estimate
        description: >
          The map's people in the zone, by exact cover of cells. For a source zone, the ledger's
          `placed`.
      - &relative_error_pct
        name: relative_error_pct
        description: (estimate − census) / census. Null without a census above 0, or in an unscored zone.

  - name: zone_population
    description: A zone of any level, with its shape and a map's people in it.
    columns:
      - *method
      - *year
      - *level
      - *zone_id
      - *census
      - *estimate
      - *relative_error_pct
      - {name: label, description: "The zone's name, or else its id."}
      - {name: geom, description: The zone's outline.}

  - name: population_unscored
    description: A validation zone that reaches past the source zones, and is left out of all scores.
    columns:
      - *level
      - *zone_id
      - {name: label, description: "The zone's name, or else its id."}
      - {name: outside_pct, description: The share of its area that no source zone covers.}

  - name: validation_zones
    description: A zone of a `validate_on` level, in a year in which it was counted.

  - name: population_accuracy
    description: A method, scored on the zones of a validation level.
    columns:
      - *method
      - *year
      - *level
      - {name: zones, description: The number of zones scored.}
      - {name: mae, description: "The mean absolute error, in people."}
      - {name: mae_pct, description: The mean absolute error over the mean census.}
      - {name: rmse, description: "The root mean square error, in people."}
      - {name: bias, description: "The mean of estimate − census, in people."}
      - {name: r2, description: The coefficient of determination.}
      - {name: rank, description: 1 for the lowest mean absolute error in this year and level.}

  - name: population_error_bands
    description: A 25-point band of relative error, with the validation zones that fall in it.
    columns:
      - *method
      - *year
      - *level
      - {name: from_pct, description: "The band's lower bound, which it includes."}
      - {name: to_pct, description: "Its upper bound. Null for the last, which is open."}
      - {name: zones, description: The number of zones in the band.}
      - {name: people, description: The people counted in them.}
      - {name: people_pct, description: Their share of the level's people.}

  - name: population_methods
    description: A population method.
    columns:
      - *method
      - {name: position, description: "Its place in the study file, from 1."}
      - {name: years, description: The years that it has a map for.}
      - {name: latest_year, description: The last of those.}
      - name: is_default
        description: >
          True for the method ranked first on the first validation level, in its latest year.
          Among equals, or with no validation, the last one listed.

  - name: population_metrics
    description: A score of a population method, in the form of `metrics`.

unit_tests:
  - name: accuracy_of_two_methods_on_two_zones
    model: population_accuracy
    given:
      - input: ref('validation_zones')
        format: csv
        rows: |
          method,year,level,census,estimate
          off,2020,wards,10,11
          off,2020,wards,30,23
          exact,2020,wards,10,10
          exact,2020,wards,30,30
    expect:
      # Errors of 1 and −7, against a mean of 20 and a variance of 100.
      format: csv
      rows: |
        method,zones,mae,mae_pct,rmse,bias,r2,rank
        off,2,4,20,5,-3,0.75,2
        exact,2,0,0,0,0,1,1

  - name: bands_include_their_lower_bound_and_leave_out_empty_zones
    model: population_error_bands
    given:
      - input: ref('validation_zones')
        format: csv
        rows: |
          method,year,level,zone_id,census,relative_error_pct
          m,2020,wards,a,10,-100
          m,2020,wards,b,20,-0.5
          m,2020,wards,c,30,25
          m,2020,wards,d,40,900
          m,2020,wards,e,0,
    expect:
      format: csv
      rows: |
        from_pct,to_pct,zones,people_pct
        -100,-75,1,10
        -75,-50,0,0
        -50,-25,0,0
        -25,0,1,20
        0,25,0,0
        25,50,1,30
        50,75,0,0
        75,100,0,0
        100,,1,40
