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
      study: "{{ env_var('ECUMENE_STUDY') }}"
      schema: "{{ env_var('ECUMENE_STUDY') }}__work"
      threads: 2
