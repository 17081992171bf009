macros:
  - name: test_ecumene_mostly_untrained
    description: Fails if over 30% of the labelled cells train the forest, or if more cells are drawn than exist.
  - name: test_ecumene_evenly_tested
    description: Fails unless half of each area's test cells are industrial.
  - name: ecumene_cohens_kappa
    description: Agreement beyond chance, from counts of cells.
  - name: ecumene_binary_correlation
    description: Pearson's r of two maps of 0 and 1.
  - name: ecumene_industrial_level
    description: Rounded, because cover that is exact on paper comes with rounding.
