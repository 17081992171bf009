macros:
  - name: ecumene_zonal_piece_functions
    description: Creates the functions that add up one piece, which is the part of a polygon in a tile.
  - name: ecumene_zonal_functions
    description: Creates the functions that add up a tile for each zone of a level.
  - name: ecumene_zonal_result_functions
    description: Creates `zonal_stats` and `zonal_classes`, which rest on the published results alone.
  - name: ecumene_zonal_polygon_functions
    description: Creates the functions that find a published layer, and cut a polygon into pieces.
  - name: ecumene_zonal_statistics
    description: The aggregates that make a polygon's statistics from the sums of its pieces.
  - name: ecumene_zonal_classes
    description: The aggregates that make a class's area, share and people from those of a polygon's pieces.
  - name: ecumene_zonal_tile_rows
    description: The sums, or the classes, of each published layer in each zone's part of each tile.
