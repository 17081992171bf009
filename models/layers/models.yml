# After each stage, `int_sources_after_*` adds the stage's own layers to those so far, `int_derived_after_*`
# computes what can now be derived from them, and `int_tiles_after_*` is the two together.
models:
  - name: int_sources_after_imagery
    description: A tile of an earlier layer, or of one that the imagery workflow made.

  - name: int_sources_after_industrial
    description: A tile of an earlier layer, or of one that the industrial workflow made.

  - name: int_sources_after_population
    description: A tile of an earlier layer, or of a population method.

  - name: int_derived_after_load
    description: A tile of a layer derived from files alone.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns:
      - {name: layer_id, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}

  - name: int_derived_after_imagery
    description: A tile of a derived layer that rests on `built_fraction`.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns:
      - {name: layer_id, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}

  - name: int_derived_after_industrial
    description: A tile of a derived layer that rests on `industrial`.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns:
      - {name: layer_id, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}

  - name: int_derived_after_population
    description: A tile of a derived layer that rests on a population method.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns:
      - {name: layer_id, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - {name: rast, data_type: raster}

  - name: int_tiles_after_load
    description: A tile of a layer that the imagery workflow may use.

  - name: int_tiles_after_imagery
    description: A tile of a layer that the industrial workflow may use.

  - name: int_tiles_after_industrial
    description: A tile of a layer that the population workflow may use.

  - name: int_tiles_after_population
    description: A tile of a layer or method that any later workflow may use.
