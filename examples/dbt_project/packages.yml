packages:
  # export ECUMENE_PACKAGE=$(ecumene dbt-package)
  - local: "{{ env_var('ECUMENE_PACKAGE') }}"
