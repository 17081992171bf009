macros:
  - name: ecumene_groups_functions
    description: Creates the SQL functions of groups.
  - name: test_ecumene_groups_sum_to_total
    description: Fails on each zone whose groups do not add up to its estimate.
