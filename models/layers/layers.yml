models:
  - name: tiles_after_load
    description: A tile of a layer that the imagery workflow may use.
  - name: tiles_after_imagery
    description: A tile of a layer that the industrial workflow may use.
  - name: tiles_after_industrial
    description: A tile of a layer that the population workflow may use.
  - name: tiles_after_population
    description: A tile of a layer or method that any later workflow may use.
