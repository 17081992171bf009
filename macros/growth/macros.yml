macros:
  - name: ecumene_growth_was_open
    description: Whether an overlay's `code` says that the cell was open land at the start.
  - name: ecumene_growth_in_reference
    description: Whether an overlay's `code` says that the reference has the cell as built.
  - name: ecumene_growth_probability_pct
    description: The probability of conversion that an overlay's `code` holds.
  - name: ecumene_growth_functions
    description: Creates the SQL functions of growth.
  - name: ecumene_growth_weights
    description: The weights of `growth_population`, in the form that redistribution takes.
  - name: ecumene_growth_winners
    description: >
      The cells that a row of `steps` takes in its next year: the best that it has not `taken`, by score, then
      nearness to built land, then a seeded draw that no two cells share.
