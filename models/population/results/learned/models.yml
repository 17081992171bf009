models:
  - name: population_models
    description: The model of a learned method in a census year. The settings of a forest are null for an `auto`.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year]}}
    columns:
      - &method {name: method, data_type: text, description: "The population method, as the study names it."}
      - &year {name: year, data_type: integer, description: "The census year or, in intervals and draws, the year of the map."}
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
          divided, as read from the error that nine zones in ten stay within. It sets the width of the intervals.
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
      - {name: base, data_type: text, description: "Its `weight`, or the layer that an `auto` took for one. Else null."}
      - name: softness
        data_type: float8
        description: The area that was added to that weight, as a multiple of the weight's total.
      - {name: note, data_type: text, description: What an `auto` with too few zones did instead. Else null.}

  - name: population_members
    description: One of the models that an `auto` method combines.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, member]}}
    columns:
      - *method
      - *year
      - {name: member, data_type: text, description: The kind of model.}
      - {name: share, data_type: float8, description: Its share in the mean of the members' logarithms.}
      - {name: rehearsal_mae_pct, data_type: float8, description: Its own error in the rehearsal.}

  - name: population_effects
    description: How a value of a covariate acts in an `auto` method.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, covariate, value]}}
    columns:
      - *method
      - *year
      - {name: covariate, data_type: text, description: The layer or band.}
      - {name: is_class, data_type: boolean, description: Whether its values are classes.}
      - {name: value, data_type: float8, description: "A value or class. An extensive layer's is per hectare."}
      - name: factor
        data_type: float8
        description: >
          The typical factor on a cell's weight if it and its surroundings held that value, and all else stayed.
          For the base, it comes on top of the base itself.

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
      A zone of any level, with a nominal 90% interval around a learned method's estimate. Its width comes from
      the source zones alone, so read `coverage_pct` beside it.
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
      - {name: upper, data_type: float8, description: Its upper bound. Null if the map covers only part of the zone.}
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
      - name: interval_score_pct
        data_type: float8
        description: >
          The mean of each interval's width plus 20 times the people by which it misses, over the mean census.
          Lower is better, and mere width earns nothing.

  - name: group_intervals
    description: >
      An age or sex group in a zone, with a nominal 90% interval. It is everybody's, widened by how much the
      group's share varies between source zones.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, level, zone_id, group_name]}}
    columns:
      - *method
      - *year
      - *level
      - *zone_id
      - {name: group_name, data_type: text, description: The group.}
      - *census
      - {name: estimate, data_type: float8, description: The group's people in the zone.}
      - {name: lower, data_type: float8, description: "The interval's lower bound, in whole people or else `estimate`."}
      - {name: upper, data_type: float8, description: Its upper bound.}
      - *coverage_pct

  - name: population_draw_zones
    description: A source zone, as `population_draws` shares it out.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, zone_id]}}
    columns:
      - *method
      - *year
      - *zone_id
      - {name: people, data_type: float8, description: "The map's people in its cells, which every draw keeps if they are counted."}
      - {name: floor, data_type: float8, description: "What each cell gains, so that a draw may put people in any."}
      - {name: mass, data_type: float8, description: Its people and its cells' floors together.}
      - &size {name: size, data_type: integer, description: "The people that its curves are drawn for, a power of 4."}
      - {name: turn, data_type: integer, description: "The places by which its draws are rotated, to differ from its neighbours'."}
      - {name: factors, data_type: "float8[]", description: "The factor on its people in each draw. Null for a count."}

  - name: population_draw_curves
    description: A knot of the random curves that share out source zones of one size. For `population_draws`.
    config:
      indexes: [{columns: [method, year, size, knot]}]
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, size, knot]}}
    columns:
      - *method
      - *year
      - *size
      - {name: knot, data_type: integer, description: "Its place along a zone, in equal steps of mass from 0."}
      - {name: shares, data_type: "float8[]", description: "In each draw, the share of the zone's people before it."}

  - name: population_draw_patches
    description: A tile, in patches of cells that are drawn as one. For `population_draws`.
    config:
      indexes: [{columns: [method, year, tile_x, tile_y]}]
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [method, year, tile_x, tile_y]}}
    columns:
      - *method
      - *year
      - {name: tile_x, data_type: integer, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, data_type: integer, description: "The tile's row, from 0 in the north."}
      - {name: zone_ids, data_type: "text[]", description: The source zones in the tile.}
      - name: blocks
        data_type: "integer[]"
        description: The block of each part. A part is a source zone's cells in a block of 16 × 16, numbered row by row.
      - {name: sources, data_type: "integer[]", description: "Each part's place in `zone_ids`, or 0 outside them."}
      - {name: people, data_type: "float8[]", description: Each part's people on the map.}
      - {name: firsts, data_type: "integer[]", description: "Each part's first patch from 1, and then one past the last."}
      - {name: starts, data_type: "float8[]", description: The share of its zone's mass before each patch.}
      - {name: lengths, data_type: "float8[]", description: Each patch's share of that mass.}
      - {name: cells, data_type: bytea, description: "Each cell's patch from 0, row by row, in two bytes with the low one first."}
