models:
  - name: grids
    description: A grid that maps lie on. `study` is the study's own.
    columns:
      - {name: grid_id, description: The grid's name.}
      - {name: wkt, description: The CRS.}
      - {name: west, description: "The west edge, in the units of the CRS."}
      - {name: north, description: "The north edge, in the units of the CRS."}
      - {name: cell_width, description: In the units of the CRS.}
      - {name: cell_height, description: In the units of the CRS.}
      - {name: width, description: In cells.}
      - {name: height, description: In cells.}
      - {name: tile_size, description: Cells along each side of a tile.}
      - {name: srid, description: "The CRS in spatial_ref_sys, or 0 if it has no row there."}
      - {name: is_geographic, description: Whether the CRS is in degrees.}
      - {name: geom, description: An outline around the grid. Its longitudes may run past 180.}

  - name: zones
    description: A zone of any level.
    columns:
      - {name: level, description: "The level of zones, as the study names it."}
      - {name: zone_id, description: "The zone's id, as text."}
      - {name: label, description: "The zone's name, or else its id."}
      - {name: geom, description: The zone's outline.}
