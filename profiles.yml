# `ecumene env STUDY` sets these variables. libpq reads the rest, such as PGSSLMODE, itself.
ecumene:
  target: study
  outputs:
    study:
      type: ecumene
      host: "{{ env_var('PGHOST', '') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: "{{ env_var('PGUSER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE') }}"
      schema: unused  # the study's name gives its schemas
      study_file: "{{ env_var('ECUMENE_STUDY_FILE', '') }}"
      threads: 2
