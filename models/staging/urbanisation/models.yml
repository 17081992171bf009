models:
  - name: stg_urbanisation_maps
    description: A year to classify, with its layers.

  - name: stg_urbanisation_levels
    description: A level of zones to classify.

  - name: stg_urbanisation_classes
    description: A class of level 2.
