macros:
  - name: ecumene_land_use_functions
    description: Creates the SQL functions of land use.
  - name: ecumene_pixel_categories
    description: The categories of the pixel comparison, in the order of their codes from 1.
