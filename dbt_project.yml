name: ecumene
version: 0.2.0
profile: ecumene
require-dbt-version: [">=1.11.0", "<1.12.0"]

model-paths: [models]
macro-paths: [macros]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

on-run-end: "{{ adapter.end_run(results) if execute }}"

models:
  ecumene:
    +materialized: table
    staging: {+materialized: view}

    # A model is built again when one of these changes: its parents outside staging and layers, its
    # `scope` (by default its workflow's settings, and the layers and zones that they name), or any
    # level of zones. With `own_levels`, it reads no levels but those of its scope. A model that is
    # `per` a column keeps the rows of each population method that has not changed.
    layers:
      derived:
        int_derived_after_load: {+meta: {scope: derived_after_load, own_levels: true}}
        int_derived_after_imagery: {+meta: {scope: derived_after_imagery, own_levels: true}}
        int_derived_after_industrial: {+meta: {scope: derived_after_industrial, own_levels: true}}
        int_derived_after_population: {+meta: {scope: derived_after_population, own_levels: true}}
    imagery: &own_levels {+meta: {own_levels: true}}
    growth: *own_levels
    land_use: *own_levels
    industrial:
      intermediate: *own_levels
    population:
      intermediate:
        int_unknown_tiles: *own_levels
        int_prepared_weights: &per_method {+meta: {per: method, own_levels: true}}
        int_blend_weights: *per_method
        int_population_factors: *per_method
        int_population_tiles: *per_method
        int_population_covered: &per_method_in_every_level {+meta: {per: method}}
        groups:
          int_group_factors: *per_method
          int_group_tiles: *per_method
        learned:
          int_learned_zones: *per_method
          int_learned_softness: *per_method
          int_learned_sums: *per_method
          int_learned_means: *per_method
          int_learned_fits: *per_method
          int_learned_weights: *per_method
          int_learned_tree_bounds: *per_method_in_every_level
          int_learned_departures: *per_method_in_every_level
      results:
        population_ledger: *per_method
        groups:
          group_ledger: *per_method
          group_maps: *per_method
        learned:
          population_draw_zones: *per_method
          population_draw_curves: *per_method
          population_draw_patches: *per_method
    marts:
      maps: {+meta: {per: map, own_levels: true}}
