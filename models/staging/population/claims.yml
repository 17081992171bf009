sources:
  - name: ecumene
    tables:
      - {name: plan_method_claims, description: A method's claims to be the default.}

models:
  - name: stg_method_claims
    description: A method's claims to be the default.
