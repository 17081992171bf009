models:
  - name: stg_land_use_plan
    description: The years of calibration, the neighbourhoods, and what all scenarios share.

  - name: stg_land_use_classes
    description: A class of land, with the codes that the map has for it.

  - name: stg_land_use_steps
    description: A scenario's step, by the year in which it ends.

  - name: stg_land_use_amounts
    description: What a table demands of a class in a region and year. Class 0 is people.

  - name: stg_land_use_sources
    description: The layer of an observed or rival map's land or people in a year.
