models:
  - name: urbanisation_tiles
    description: A tile of the 1 km grid in a year.
    columns:
      - &year
        name: year
        data_type: integer
        description: The year of the population map, if it has one.
      - &tile_x {name: tile_x, data_type: integer}
      - &tile_y {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster, description: Each cell's level 2 code.}
      - {name: level1, data_type: raster, description: Each cell's level 1 code.}
      - {name: people, data_type: raster, description: Each cell's people.}

  - name: urbanisation_degrees
    description: A tile of the study's grid in a year. A cell has the class that covers most of it.
    columns:
      - *year
      - *tile_x
      - *tile_y
      - {name: rast, data_type: raster, description: Each cell's level 1 code.}
      - {name: lowest, data_type: integer, description: The lowest level 1 code in the tile.}
      - {name: highest, data_type: integer, description: The highest.}

  - name: urbanisation_maps
    description: A tile of level 2 or level 1 codes, in the form of `maps`.

  - name: urbanisation_counts
    description: The cells and people of a level 2 class and a level 1 degree in a year.

  - name: urbanisation_level1_classes
    description: A level 1 degree in a year, over the whole grid. One with no cell has no row.
    columns:
      - *year
      - {name: code, description: "3 for urban centres, 2 for urban clusters, 1 for rural cells."}
      - {name: class, description: Its name.}
      - {name: cells, description: Its number of 1 km² cells.}
      - {name: people, description: The people in them.}
      - {name: people_pct, description: Their share of the year's people.}

  - name: urbanisation_classes
    description: A level 2 class in a year, over the whole grid. One with no cell has no row.
    data_tests:
      - one_row_per: {arguments: {key: [year, code]}}
    columns:
      - *year
      - {name: code, description: "The class's code in the map `urbanisation`."}
      - {name: class, description: Its name.}
      - {name: level1_code, description: "The level 1 degree of its cells, or null if they differ in that."}
      - {name: cells, description: Its number of 1 km² cells.}
      - {name: people, description: The people in them.}
      - {name: people_pct, description: Their share of the year's people.}

  - name: urbanisation_zone_sums
    description: A zone in a year, with its people in cells of each level 1 degree.

  - name: zone_urbanisation
    description: A zone in a year, with its degree of urbanisation.
    config:
      indexes: [{columns: [level, zone_id]}]
    data_tests:
      - one_row_per: {arguments: {key: [year, level, zone_id]}}
    columns:
      - *year
      - &level {name: level, description: "The level of zones, as the study names it."}
      - {name: zone_id, description: The zone.}
      - {name: code, description: "3 for a city, 2 for a town, 1 for a rural zone."}
      - name: degree
        description: >
          `city` with at least half its people in urban centres, `rural` with over half in rural
          cells, else `town`. A zone without people has the degree of a cell in it.
      - {name: people, description: "The map's people in the zone, by exact cover of cells."}
      - {name: centre_pct, description: The share of them in urban centres.}
      - {name: cluster_pct, description: The share in urban clusters outside centres.}
      - {name: rural_pct, description: The share in rural cells.}

  - name: population_accuracy_by_degree
    description: A population method, scored on the validation zones of one degree of urbanisation.
    columns:
      - {name: method, description: "The population method, as the study names it."}
      - {name: year, description: The census year.}
      - *level
      - {name: degree, description: "`city`, `town` or `rural`."}
      - {name: zones, description: The number of zones scored.}
      - {name: census, description: The people counted in them.}
      - {name: mae, description: "The mean absolute error, in people."}
      - {name: mae_pct, description: The mean absolute error over the mean census.}
      - {name: rmse, description: "The root mean square error, in people."}
      - {name: bias, description: "The mean of estimate − census, in people."}
      - {name: r2, description: The coefficient of determination.}

  - name: urbanisation_metrics
    description: A score of a population method in one degree, in the form of `metrics`.

unit_tests:
  - name: half_makes_a_city_but_not_a_rural_zone
    model: zone_urbanisation
    given:
      - input: ref('urbanisation_zone_sums')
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
      - input: ref('validation_zones')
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
      - input: ref('urbanisation_counts')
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
