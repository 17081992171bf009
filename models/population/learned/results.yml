models:
  - name: population_models
    description: The forest of a learned method in a census year.
    columns:
      - &method {name: method, description: "The population method, as the study names it."}
      - &year {name: year, description: The census year.}
      - {name: applied_from, description: The file of a `model` fitted elsewhere. Else null.}
      - {name: zones, description: The number of source zones that it learned from.}
      - {name: trees, description: The number of trees.}
      - {name: leaf, description: The fewest zones in a leaf.}
      - &splits {name: splits, description: Whether trees cut at the `best` values or at `random`.}
      - &candidates {name: candidates, description: The covariates tried at each split.}
      - {name: scales, description: "The radii at which covariates were also averaged, in metres."}
      - &by_weight
        name: by_weight
        description: Whether a zone's covariates are averaged by weight, or over all its cells.
      - &strength
        name: strength
        description: How far the forest is heeded, from 0 (the plain weight) to 1 (in full).
      - name: scatter
        description: >
          The variance of ln(estimate / census) in the rehearsal, for each factor of e by which a
          count was divided. It widens the intervals.
      - &out_of_bag_rmse
        name: out_of_bag_rmse
        description: The error of the response, each zone predicted by trees that did not see it.
      - {name: out_of_bag_r2, description: The coefficient of determination of those predictions.}
      - &rehearsal_mae_pct
        name: rehearsal_mae_pct
        description: >
          The mean absolute error over the mean census, when each source zone is merged with its
          neighbours and given its share back by trees that did not see it.
      - {name: fingerprint, description: A SHA-256 of the fit's settings and inputs.}

  - name: population_training
    description: A source zone that a forest learned from.
    data_tests:
      - one_row_per: {arguments: {key: [method, year, zone_id]}}
    columns:
      - *method
      - *year
      - &zone_id {name: zone_id, description: The zone.}
      - &census {name: census, description: "The people counted in the zone that year, if any."}
      - name: weight
        description: Its `weight`, or else its square metres, after `mask` and `exclude`.
      - {name: response, description: "ln(people per unit of `weight`), or else per hectare."}
      - {name: out_of_bag, description: "The response, as predicted by trees that did not see it."}

  - name: population_importances
    description: A covariate that was offered to a forest.
    columns:
      - *method
      - *year
      - {name: covariate, description: "A layer, band or class, at one scale."}
      - {name: layer, description: The layer or band.}
      - {name: radius, description: "The radius of its mean in metres, or 0 for the cell alone."}
      - name: importance
        description: >
          The rise in a tree's mean squared error out of bag when the covariate is shuffled, in the
          last round that held it.
      - {name: is_selected, description: Whether the final forest uses it.}
      - {name: rank, description: 1 for the most important.}

  - name: population_tuning
    description: A setting that was tried for a forest. The other stage's columns are null.
    columns:
      - *method
      - *year
      - name: stage
        description: "`rehearsal` chooses splits, scales, means and strength; `forest` tunes the rest."
      - *splits
      - {name: has_scales, description: Whether covariates were also averaged at wider scales.}
      - *by_weight
      - *strength
      - *rehearsal_mae_pct
      - {name: round, description: "The round of covariate selection, from 1."}
      - {name: covariates, description: The number of covariates left in that round.}
      - *candidates
      - *out_of_bag_rmse
      - {name: is_chosen, description: True for the one row of each stage that was used.}

  - name: population_intervals
    description: >
      A zone of any level, with a nominal 90% interval around a learned method's estimate. It joins
      the spread of the trees to the scatter among source zones. Neither sees what happens only in
      smaller zones, so read `coverage_pct` beside it.
    data_tests:
      - one_row_per: {arguments: {key: [method, year, level, zone_id]}}
    columns:
      - *method
      - *year
      - &level {name: level, description: "The level of zones, as the study names it."}
      - *zone_id
      - *census
      - {name: estimate, description: The map's people in the zone.}
      - {name: lower, description: "The interval's lower bound, in whole people or else `estimate`."}
      - {name: upper, description: "Its upper bound, at most the people of its source zones."}
      - {name: trees_lower, description: The 5th percentile of the trees' own estimates.}
      - {name: trees_upper, description: Their 95th percentile.}
      - &coverage_pct
        name: coverage_pct
        description: >
          The share of this level's zones whose census lies within their interval. It would be 90
          if the intervals were right. Null unless the level is in `validate_on`.

  - name: population_interval_coverage
    description: A learned method's intervals, tested on the zones of a validation level.
    columns:
      - *method
      - *year
      - *level
      - {name: zones, description: The number of zones tested.}
      - *coverage_pct
      - {name: width_pct, description: The mean width of the intervals over the mean census.}
      - name: trees_coverage_pct
        description: The coverage of the trees' own percentiles, without the scatter.

unit_tests:
  - name: a_zone_in_two_tiles_with_missing_values
    model: learned_means
    given:
      - input: ref('learned_sums')
        format: sql
        rows: |
          select 'm' as method, 2020 as year, * from (values
              ('a', 10000::float8, 0::float8, 8::float8, '{20000,0}'::float8[], '{10000,0}'::float8[]),
              ('a', 30000, 4, 8, '{180000,700}', '{30000,100}'),
              ('empty', 1, 0, 0, '{1,1}', '{1,1}')
          ) as parts (zone_id, weight, x, y, totals, known)
      - input: ref('population_plan')
        rows: [{method: m, year: 2020, level: wards}]
      - input: source('raw', 'census')
        rows:
          - {level: wards, year: 2020, zone_id: a, population: 4}
          - {level: wards, year: 2020, zone_id: empty, population: 0}
    expect:
      # Four people on four hectares.
      rows: [{zone_id: a, weight: 40000, x: 3, response: 0, means: '{5,7}'}]

  - name: scatter_widens_the_spread_of_trees
    model: learned_bounds
    given:
      - input: ref('learned_spread')
        format: sql
        rows: |
          select 'm' as method, 2020 as year, 'wards' as level, 's' as source_id, * from (values
              (null, 100::float8, '{10,20,50}'::float8[]),
              ('a', 40, '{2,8,30}'),
              ('whole', 100, '{10,20,50}'),
              ('most', 90, '{9,18,45}')
          ) as pieces (zone_id, people, weights)
      - input: ref('zone_estimates')
        rows:
          - {method: m, year: 2020, level: wards, zone_id: a, estimate: 40}
          - {method: m, year: 2020, level: wards, zone_id: whole, estimate: 100}
          - {method: m, year: 2020, level: wards, zone_id: most, estimate: 90}
          - {method: m, year: 2020, level: wards, zone_id: empty, estimate: 0}
          - {method: plain, year: 2020, level: wards, zone_id: a, estimate: 50}
      - input: ref('learned_fits')
        rows: [{method: m, year: 2020, scatter: 0.1}]
    expect:
      # The trees give `a` 20, 40 and 60 people. Its margin is 1.645² × 0.1 × ln 2.5 = 0.248, so its
      # bounds are 40 / exp √(ln²(40 / 22) + 0.248) and 40 × exp √(ln²(58 / 40) + 0.248).
      rows:
        - {zone_id: a, trees_lower: 22, trees_upper: 58, lower: 18, upper: 74}
        - {zone_id: whole, trees_lower: 100, trees_upper: 100, lower: 100, upper: 100}
        - {zone_id: most, trees_lower: 90, trees_upper: 90, lower: 76, upper: 100}
        - {zone_id: empty, trees_lower: 0, trees_upper: 0, lower: 0, upper: 0}

  - name: only_counted_validation_zones_test_the_intervals
    model: population_interval_coverage
    given:
      - input: ref('learned_bounds')
        rows:
          - {method: m, year: 2020, zone_id: a, level: wards, census: 0, lower: 0, upper: 4, trees_lower: 1, trees_upper: 2}
          - {method: m, year: 2020, zone_id: a, level: wards, census: 10, lower: 8, upper: 12, trees_lower: 9, trees_upper: 11}
          - {method: m, year: 2020, zone_id: a, level: wards, census: 10, lower: 5, upper: 9, trees_lower: 6, trees_upper: 8}
          - {method: m, year: 2020, zone_id: a, level: wards, census: 20, lower: 13, upper: 21, trees_lower: 15, trees_upper: 17}
          - {method: m, year: 2020, zone_id: a, level: wards, lower: 1, upper: 2}
          - {method: m, year: 2020, zone_id: a, level: districts, census: 40, lower: 40, upper: 40}
      - input: ref('validation_zones')
        rows: [{method: m, year: 2020, level: wards, zone_id: a}]
    expect:
      rows: [{level: wards, zones: 4, coverage_pct: 75, width_pct: 50, trees_coverage_pct: 25}]
