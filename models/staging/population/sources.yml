sources:
  - name: ecumene
    tables:
      - name: plan_projected_counts
