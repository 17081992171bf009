sources:
  - name: raw
    schema: "{{ target.study }}__raw"
    tables:
      - name: plan_projected_counts
