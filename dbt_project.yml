name: ecumene
version: 0.2.0
profile: ecumene
require-dbt-version: [">=1.11.0", "<1.12.0"]

model-paths: [models]
macro-paths: [macros]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ adapter.begin_run(ecumene_functions(), var('ecumene_run', none)) if ecumene_is_building() }}"
on-run-end: "{{ adapter.end_run(results) if ecumene_is_building() }}"

models:
  ecumene:
    +materialized: table
    staging: {+materialized: view}
