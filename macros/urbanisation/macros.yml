macros:
  - name: ecumene_urbanisation_functions
    description: Creates the SQL functions of urbanisation.
  - name: ecumene_degree_name
    description: The name of a level 1 degree of urbanisation.
