name: dbt_ecumene
version: 0.2.0
config-version: 2
macro-paths: [macros]
