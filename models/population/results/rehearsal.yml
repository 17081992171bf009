models:
  - name: population_rehearsal
    description: >
      A method, scored by merging each source zone with its three nearest and sharing their people out again.
      It is no validation, and has rows only without `validate_on`, from five source zones with people.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year]}}
    columns:
      - {name: method, data_type: text, description: "The population method, as the study names it."}
      - {name: year, data_type: integer, description: The census year.}
      - {name: zones, data_type: integer, description: The number of source zones with people.}
      - {name: mae_pct, data_type: float8, description: The mean absolute error over the mean census.}
      - {name: rank, data_type: integer, description: 1 for the lowest error in this year.}
      - name: ties_with_best
        data_type: boolean
        description: True for the first, and for any that trails it by at most two standard errors, zone by zone.
