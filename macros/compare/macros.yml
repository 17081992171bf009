macros:
  - name: ecumene_compare_functions
    description: Creates the SQL functions of compare.
  - name: ecumene_variation
    description: Σ(G − mean G)². Of a flat reference only rounding is left, and that counts as nothing.
  - name: ecumene_rescaled_squared_error
    description: Σ(kM − G)², from ΣM², ΣG² and Σ(M − G)².
  - name: ecumene_binary_scores
    description: The columns accuracy, recall and precision, from counts of cells.
  - name: ecumene_pareto_candidate
    description: >
      In a bin of `cells` that hold `people`, the Pareto number if the bin has a cell i at which (n − i + 1) /
      n is below the cumulative share of people. Its cells are taken to be alike. Over a map's bins, the
      largest is that of the first such cell.
  - name: ecumene_power_below
    description: >
      The power of `ratio` at or below a bin's lower edge, or 0 below the first. It reads
      `stg_compare_densities`.
  - name: ecumene_power_above
    description: The power of `ratio` that ends the bin begun by `ecumene_power_below`.
  - name: ecumene_is_shown
    description: Whether a zone has enough of a point reference for its figures to be published.
