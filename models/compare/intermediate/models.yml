models:
  - name: int_composite_weights
    description: A tile of the composite, before any rescaling to a census.
    columns:
      - {name: year, data_type: integer}
      - {name: level, data_type: text, description: "The zones to rescale to, if any."}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - &rast {name: rast, data_type: raster, description: People per cell.}
      - {name: unmasked, data_type: raster, description: "Null, as nothing is masked."}

  - name: int_composite_factors
    description: A census zone, with its people for each person of the composite.

  - name: int_compare_blocks
    description: A tile of a map or the reference, summed into blocks of about 1 km.
    config:
      indexes: [{columns: [layer_id, tile_x, tile_y]}]
    columns:
      - {name: layer_id, data_type: text}
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - *rast

  - name: int_compare_people
    description: A tile of the risk layer's grid, with a map's people spread over it by shared area.
    columns:
      - &map
        name: map
        data_type: text
        description: A name from `maps`, a population method, `composite` or `reference`.
      - {name: tile_x, data_type: integer}
      - {name: tile_y, data_type: integer}
      - *rast

  - name: int_compare_sums
    description: The cells of a zone, or of no zone, in one part of a map M with the reference G.
    columns:
      - *map
      - {name: resolution, data_type: text}
      - {name: zone_id, data_type: text}
      - {name: cells, data_type: float8}
      - {name: estimate, data_type: float8, description: ΣM}
      - &reference {name: reference, data_type: float8, description: ΣG}
      - {name: estimate_squares, data_type: float8, description: ΣM²}
      - {name: reference_squares, data_type: float8, description: ΣG²}
      - {name: squared_error, data_type: float8, description: Σ(M − G)²}

  - name: int_compare_withheld
    description: A zone in which a map has no figure of a point reference, at one resolution.
    columns:
      - *map
      - {name: resolution, data_type: text}
      - {name: zone_id, data_type: text}

  - name: int_compare_gaps
    description: A map in a zone (null for everywhere) at one window size.
    columns:
      - *map
      - {name: resolution, data_type: text}
      - {name: zone_id, data_type: text}
      - {name: size, data_type: integer, description: The cells along each side of a window.}
      - {name: gap, data_type: float8, description: Σ |M − G| over the windows.}
      - *reference

  - name: int_compare_bins
    description: >
      A bin of a map's densities, or a pair of bins of the map and the reference. A bin holds the values
      between its edges, and a threshold has a bin of its own with both edges on it.
    columns:
      - *map
      - {name: resolution, data_type: text}
      - name: pairing
        data_type: text
        description: >
          `density` or `people` for a pair. For one map, null where cells go by the density around them, and
          `cells` where they go by their own.
      - {name: low, data_type: float8}
      - {name: high, data_type: float8}
      - {name: reference_low, data_type: float8}
      - {name: reference_high, data_type: float8}
      - {name: cells, data_type: float8}
      - {name: km2, data_type: float8}
      - {name: people, data_type: float8}
      - {name: highest, data_type: float8, description: The highest density in the bin.}
      - {name: shown_people, data_type: float8, description: "`people`, pooled by the ten-point rule."}
      - {name: points, data_type: float8, description: "The households that a pair of bins rests on, at least."}

  - name: int_compare_risk_bins
    description: Such a sum in a zone, or everywhere, as far as the ten-point rule lets it be published.

  - name: int_compare_risk_shown
    description: What may be published of a point reference's risk in a zone, or everywhere.
    columns:
      - {name: zone_id, data_type: text}
      - {name: shows_unknown, data_type: boolean}
      - {name: shows_mean, data_type: boolean}
      - {name: thresholds, data_type: "float8[]"}
      - {name: edges, data_type: "float8[]"}

  - name: int_compare_risk_sums
    description: >
      Some of a map's people in a zone, or in none, whose risk lies in one bin and on one side of
      every threshold. `lowest` is their least risk, or null where the layer has no data.
