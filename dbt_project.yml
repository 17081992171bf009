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
