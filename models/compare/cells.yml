models:
  - name: compared_maps
    description: A map in the comparison, or the reference on the finest of their grids.
    columns:
      - &map
        name: map
        data_type: text
        description: "A name from `maps`, a population method, `composite` or `reference`."
      - {name: position, description: "Its place in the study file, from 1."}
      - {name: origin, description: "`file`, `method`, `composite` or `reference`."}
      - {name: year, description: "The year that it was made for, if known."}
      - {name: growth_factor, description: What `growth_rate` multiplied it by; else 1.}
      - {name: grid_id, description: Its row in `grids`.}
      - {name: cell_m, description: The side in metres of a square as large as its middle cell.}
      - {name: cells_per_km, description: The cells along each side of a block at `1km`.}

  - name: composite_weights
    description: A tile of the composite, before any rescaling to a census.
    columns:
      - {name: year, data_type: integer}
      - {name: level, data_type: text, description: "The zones to rescale to, if any."}
      - &tile_x {name: tile_x, data_type: integer}
      - &tile_y {name: tile_y, data_type: integer}
      - &people_tile {name: rast, data_type: raster, description: People per cell.}
      - {name: unmasked, data_type: raster, description: "Null, as nothing is masked."}

  - name: composite_factors
    description: A census zone, with its people for each person of the composite.

  - name: composite_maps
    description: A tile of the composite, rescaled to any census, in the form of `maps`.
    config:
      indexes: [{columns: [tile_x, tile_y]}]
    columns: [*people_tile]

  - name: composite_ledger
    description: A census zone, with the people that the rescaled composite holds for it.
    data_tests: [balanced]
    columns:
      - {name: year, description: The census year.}
      - {name: zone_id, description: The zone.}
      - {name: census, description: The people counted in the zone.}
      - {name: placed, description: "The zone's people, read back from the stored map."}
      - {name: fallback, description: "`area` or `point` where the maps had nobody; else null."}

  - name: compare_blocks
    description: A tile of a map or the reference, summed into blocks of about 1 km.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns: [{name: layer_id, data_type: text}, *tile_x, *tile_y, *people_tile]

  - name: compared_tiles
    description: A tile of a map at about 1 km, after any growth. The reference is left out.
    columns:
      - *map
      - {name: grid_id, description: Its row in `grids`.}
      - {name: tile_x, description: "The tile's column, from 0."}
      - {name: tile_y, description: "The tile's row, from 0."}
      - *people_tile

  - name: compare_people
    description: A tile of the study's grid, with a map's people spread over it by shared area.
    columns: [*map, *tile_x, *tile_y, *people_tile]

  - name: compare_sums
    description: The cells of a zone, or of no zone, in one part of a map M with the reference G.
    columns:
      - *map
      - &resolution {name: resolution, data_type: text}
      - &zone_id {name: zone_id, data_type: text}
      - &cells {name: cells, data_type: float8}
      - {name: estimate, data_type: float8, description: ΣM}
      - &reference {name: reference, data_type: float8, description: ΣG}
      - {name: estimate_squares, data_type: float8, description: ΣM²}
      - {name: reference_squares, data_type: float8, description: ΣG²}
      - {name: squared_error, data_type: float8, description: Σ(M − G)²}

  - name: compare_withheld
    description: A zone in which no figure of a point reference is published.
    columns: [*zone_id]

  - name: compare_gaps
    description: A map in a zone (null for everywhere) at one window size.
    columns:
      - *map
      - *resolution
      - *zone_id
      - {name: size, data_type: integer, description: The cells along each side of a window.}
      - {name: gap, data_type: float8, description: Σ |M − G| over the windows.}
      - *reference

  - name: compare_bins
    description: >
      A bin of a map's densities, or a pair of bins of the map and the reference. A bin holds the
      values between its edges, and a threshold has a bin of its own with both edges on it.
    columns:
      - *map
      - *resolution
      - name: pairing
        data_type: text
        description: >
          `density` or `people` for a pair. For one map, null where cells go by the density around
          them, and `cells` where they go by their own.
      - {name: low, data_type: float8}
      - {name: high, data_type: float8}
      - {name: reference_low, data_type: float8}
      - {name: reference_high, data_type: float8}
      - *cells
      - {name: km2, data_type: float8}
      - {name: people, data_type: float8}
      - {name: highest, data_type: float8, description: The highest density in the bin.}

  - name: compare_risk_bins
    description: >
      Some of a map's people in a zone (null for everywhere), whose risk lies in one bin and on one
      side of every threshold. `lowest` is their least risk, or null where the layer has no data.

  - name: compare_metrics
    description: A score of a compared map, in the form of `metrics`.
