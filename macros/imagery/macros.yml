macros:
  - name: test_ecumene_scored_on_the_same_test_cells
    description: Each fitted model meets every test cell once, but for those that a rival lacks.
