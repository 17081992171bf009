name: ecumene
version: 0.3.0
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
    # level of zones. With `own_levels`, it reads no levels but those of its scope. With `like_layers`,
    # it does not count as a parent, since each child's scope holds what that child takes from it.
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
        int_unknown_tiles: &weights {+meta: {own_levels: true, like_layers: true}}
        int_prepared_weights: *weights
        int_plain_weights: *weights
        int_blend_weights: *own_levels
        int_population_totals: *own_levels
        int_population_weights: *own_levels
        int_population_factors: *own_levels
        int_population_tiles: *own_levels
        int_population_parts: *own_levels
        int_population_maps: *own_levels
        learned:
          +meta: {scope: learned_methods, own_levels: true}
          int_learned_totals: {+meta: {scope: population}}
          int_learned_departures: &everything {+meta: {scope: population, own_levels: false}}
          int_learned_bounds: *everything
      results:
        population_ledger: *own_levels
        learned:
          population_draw_zones: *own_levels
          population_draw_curves: *own_levels
          population_draw_patches: *own_levels
    planning:
      intermediate:
        +meta: {scope: population}
        sites: &sites {+meta: {scope: planning_sites}}
        areas:
          +meta: {scope: planning_areas}
          int_area_sample: {+meta: {scope: planning}}
      results:
        sites: *sites
    marts:
      maps: *own_levels
