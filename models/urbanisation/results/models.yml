models:
  - name: urbanisation_level1_classes
    description: A level 1 degree in a year, over the whole grid. One with no cell has no row.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [year, code]}}
    columns:
      - &year {name: year, data_type: integer, description: "The year of the population map, if it has one."}
      - {name: code, data_type: integer, description: "3 for urban centres, 2 for urban clusters, 1 for rural cells."}
      - &class {name: class, data_type: text, description: Its name.}
      - &cells {name: cells, data_type: integer, description: Its number of 1 km² cells.}
      - &people {name: people, data_type: float8, description: The people in them.}
      - &people_pct {name: people_pct, data_type: float8, description: Their share of the year's people.}

  - name: urbanisation_classes
    description: A level 2 class in a year, over the whole grid. One with no cell has no row.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [year, code]}}
    columns:
      - *year
      - {name: code, data_type: integer, description: The class's code in the map `urbanisation`.}
      - *class
      - name: level1_code
        data_type: integer
        description: The level 1 degree of its cells, or null if they differ in that.
      - *cells
      - *people
      - *people_pct

  - name: zone_urbanisation
    description: A zone in a year, with its degree of urbanisation.
    config:
      indexes: [{columns: [level, zone_id]}]
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [year, level, zone_id]}}
    columns:
      - *year
      - &level {name: level, data_type: text, description: "The level of zones, as the study names it."}
      - {name: zone_id, data_type: text, description: The zone.}
      - {name: code, data_type: integer, description: "3 for a city, 2 for a town, 1 for a rural zone."}
      - name: degree
        data_type: text
        description: >
          `city` with at least half its people in urban centres, `rural` with over half in rural cells, else
          `town`. A zone without people has the degree of a cell in it.
      - {name: people, data_type: float8, description: "The map's people in the zone, by exact cover of cells."}
      - {name: centre_pct, data_type: float8, description: The share of them in urban centres.}
      - {name: cluster_pct, data_type: float8, description: The share in urban clusters outside centres.}
      - {name: rural_pct, data_type: float8, description: The share in rural cells.}

  - name: population_accuracy_by_degree
    description: A population method, scored on the validation zones of one degree of urbanisation.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, level, degree]}}
    columns:
      - {name: method, data_type: text, description: "The population method, as the study names it."}
      - {name: year, data_type: integer, description: The census year.}
      - *level
      - {name: degree, data_type: text, description: "`city`, `town` or `rural`."}
      - {name: zones, data_type: integer, description: The number of zones scored.}
      - {name: census, data_type: float8, description: The people counted in them.}
      - {name: mae, data_type: float8, description: "The mean absolute error, in people."}
      - {name: mae_pct, data_type: float8, description: The mean absolute error over the mean census.}
      - {name: rmse, data_type: float8, description: "The root mean square error, in people."}
      - {name: bias, data_type: float8, description: "The mean of estimate − census, in people."}
      - {name: r2, data_type: float8, description: The coefficient of determination.}
