models:
  - name: population_models
    description: The forest of a learned method in a census year.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year]}}
    columns:
      - &method {name: method, data_type: text, description: "The population method, as the study names it."}
      - &year {name: year, data_type: integer, description: The census year.}
      - {name: applied_from, data_type: text, description: The file of a `model` fitted elsewhere. Else null.}
      - {name: zones, data_type: integer, description: The number of source zones that it learned from.}
      - {name: trees, data_type: integer, description: The number of trees.}
      - {name: leaf, data_type: integer, description: The fewest zones in a leaf.}
      - &splits {name: splits, data_type: text, description: Whether trees cut at the `best` values or at `random`.}
      - &candidates {name: candidates, data_type: integer, description: The covariates tried at each split.}
      - name: scales
        data_type: float8[]
        description: The radii at which covariates were also averaged, in metres.
      - &by_weight
        name: by_weight
        data_type: boolean
        description: Whether a zone's covariates are averaged by weight, or over all its cells.
      - &strength
        name: strength
        data_type: float8
        description: How far the forest is heeded, from 0 (the plain weight) to 1 (in full).
      - name: scatter
        data_type: float8
        description: >
          The variance of ln(estimate / census) in the rehearsal, for each factor of e by which a count was
          divided. It widens the intervals.
      - &out_of_bag_rmse
        name: out_of_bag_rmse
        data_type: float8
        description: The error of the response, each zone predicted by trees that did not see it.
      - {name: out_of_bag_r2, data_type: float8, description: The coefficient of determination of those predictions.}
      - &rehearsal_mae_pct
        name: rehearsal_mae_pct
        data_type: float8
        description: >
          The mean absolute error over the mean census, when each source zone is merged with its neighbours
          and given its share back by trees that did not see it.
      - {name: fingerprint, data_type: text, description: A SHA-256 of the fit's settings and inputs.}

  - name: population_training
    description: A source zone that a forest learned from.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, zone_id]}}
    columns:
      - *method
      - *year
      - &zone_id {name: zone_id, data_type: text, description: The zone.}
      - &census {name: census, data_type: float8, description: "The people counted in the zone that year, if any."}
      - name: weight
        data_type: float8
        description: Its `weight`, or else its square metres, after `mask` and `exclude`.
      - {name: response, data_type: float8, description: "ln(people per unit of `weight`), or else per hectare."}
      - {name: out_of_bag, data_type: float8, description: "The response, as predicted by trees that did not see it."}

  - name: population_importances
    description: A covariate that was offered to a forest.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, covariate]}}
    columns:
      - *method
      - *year
      - {name: covariate, data_type: text, description: "A layer, band or class, at one scale."}
      - {name: layer, data_type: text, description: The layer or band.}
      - {name: radius, data_type: float8, description: "The radius of its mean in metres, or 0 for the cell alone."}
      - name: importance
        data_type: float8
        description: >
          The rise in a tree's mean squared error out of bag when the covariate is shuffled, in the last round
          that held it.
      - {name: is_selected, data_type: boolean, description: Whether the final forest uses it.}
      - {name: rank, data_type: integer, description: 1 for the most important.}

  - name: population_tuning
    description: A setting that was tried for a forest. The other stage's columns are null.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, stage, splits, has_scales, by_weight, strength, round, candidates]}}
    columns:
      - *method
      - *year
      - name: stage
        data_type: text
        description: "`rehearsal` chooses splits, scales, means and strength; `forest` tunes the rest."
      - *splits
      - {name: has_scales, data_type: boolean, description: Whether covariates were also averaged at wider scales.}
      - *by_weight
      - *strength
      - *rehearsal_mae_pct
      - {name: round, data_type: integer, description: "The round of covariate selection, from 1."}
      - {name: covariates, data_type: integer, description: The number of covariates left in that round.}
      - *candidates
      - *out_of_bag_rmse
      - {name: is_chosen, data_type: boolean, description: True for the one row of each stage that was used.}

  - name: population_intervals
    description: >
      A zone of any level, with a nominal 90% interval around a learned method's estimate. It joins the spread
      of the trees to the scatter among source zones. Neither sees what happens only in smaller zones, so read
      `coverage_pct` beside it.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, level, zone_id]}}
    columns:
      - *method
      - *year
      - &level {name: level, data_type: text, description: "The level of zones, as the study names it."}
      - *zone_id
      - *census
      - {name: estimate, data_type: float8, description: The map's people in the zone.}
      - {name: lower, data_type: float8, description: "The interval's lower bound, in whole people or else `estimate`."}
      - {name: upper, data_type: float8, description: "Its upper bound, at most the people of its source zones."}
      - {name: trees_lower, data_type: float8, description: The 5th percentile of the trees' own estimates.}
      - {name: trees_upper, data_type: float8, description: Their 95th percentile.}
      - &coverage_pct
        name: coverage_pct
        data_type: float8
        description: >
          The share of this level's zones whose census lies within their interval. It would be 90 if the
          intervals were right. Null unless the level is in `validate_on`.

  - name: population_interval_coverage
    description: A learned method's intervals, tested on the zones of a validation level.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, level]}}
    columns:
      - *method
      - *year
      - *level
      - {name: zones, data_type: integer, description: The number of zones tested.}
      - *coverage_pct
      - {name: width_pct, data_type: float8, description: The mean width of the intervals over the mean census.}
      - name: trees_coverage_pct
        data_type: float8
        description: The coverage of the trees' own percentiles, without the scatter.
