macros:
  - name: test_ecumene_scored_on_every_test_cell
    description: Each fitted model meets every cell of the test patches once, and no other.
