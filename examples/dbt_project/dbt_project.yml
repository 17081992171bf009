name: clinics
version: 1.0.0
profile: clinics

vars:
  ecumene_study: study.yml
  ecumene_inputs: [zones, stg_census, homes]

models:
  clinics:
    +materialized: view
