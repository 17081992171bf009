models:
  - name: industrial_zones
    description: A zone of any level, with the industrial share of its built cells.
    data_tests:
      - one_row_per: {arguments: {key: [year, level, zone_id]}}
    columns:
      - {name: year, description: "The map's year, if the buildings are a series."}
      - &level {name: level, description: "The level of zones, as the study names it."}
      - {name: zone_id, description: The zone.}
      - {name: label, description: "The zone's name, or else its id."}
      - {name: built_cells, description: "Its built cells, by exact cover."}
      - {name: industrial_cells, description: Those mapped industrial.}
      - {name: industrial_pct, description: Their share. Null where nothing is built.}
      - {name: geom, description: The zone's outline.}
      - {name: industrial_level, description: "`low` under 10%, `high` over 20%, else `medium`."}

  - name: industrial_errors
    description: A population method's error in the validation zones of like industrial share.
    columns:
      - {name: method, description: The population method.}
      - {name: year, description: The census year.}
      - *level
      - {name: from_pct, description: "The lowest industrial share of the band, which it includes."}
      - {name: to_pct, description: The band's upper bound. Only 100 is included.}
      - {name: zones, description: The number of zones in the band.}
      - {name: people, description: The people counted in them.}
      - {name: people_pct, description: Their share of the level's people.}
      - name: mean_relative_error_pct
        description: The mean of (estimate − census) / census, over the zones that count anyone.
      - {name: mae_pct, description: The mean absolute error over the mean census.}

unit_tests:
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
      - input: ref('validation_zones')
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
