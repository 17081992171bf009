name: ecumene
version: 0.1.0
profile: ecumene
require-dbt-version: [">=1.11.0", "<1.12.0"]

model-paths: [models]
macro-paths: [macros]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ adapter.begin_run(functions()) if is_building() }}"
on-run-end: "{{ adapter.end_run(results) if is_building() }}"

models:
  ecumene:
    +materialized: table
    # In a study without records whose names begin so, these models give no rows.
    compare: {+meta: {needs: compare}}
    groups: {+meta: {needs: groups}}
    growth: {+meta: {needs: growth}}
    imagery: {+meta: {needs: imagery}}
    industrial: {+meta: {needs: industrial}}
    land_use: {+meta: {needs: land_use}}
    population:
      learned: {+meta: {needs: population.learned}}
    urbanisation: {+meta: {needs: urbanisation}}
