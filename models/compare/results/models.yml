models:
  - name: compared_maps
    description: A map in the comparison, or the reference on the finest of their grids.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map]}}
    columns:
      - &map
        name: map
        data_type: text
        description: A name from `maps`, a population method, `composite` or `reference`.
      - {name: position, data_type: integer, description: "Its place in the study file, from 1."}
      - {name: origin, data_type: text, description: "`file`, `method`, `composite` or `reference`."}
      - {name: year, data_type: integer, description: "The year that it was made for, if known."}
      - {name: growth_factor, data_type: float8, description: What `growth_rate` multiplied it by; else 1.}
      - &grid_id {name: grid_id, data_type: text, description: Its row in `grids`.}
      - {name: cell_m, data_type: float8, description: The side in metres of a square as large as its middle cell.}
      - {name: cells_per_km, data_type: integer, description: The cells along each side of a block at `1km`.}

  - name: composite_ledger
    description: A census zone, with the people that the rescaled composite holds for it.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [year, zone_id]}}
      - ecumene_balanced
    columns:
      - {name: year, data_type: integer, description: The census year.}
      - {name: zone_id, data_type: text, description: The zone.}
      - {name: census, data_type: float8, description: The people counted in the zone.}
      - {name: placed, data_type: float8, description: "The zone's people, read back from the stored map."}
      - {name: fallback, data_type: text, description: "`area` or `point` where the maps had nobody; else null."}

  - name: compared_tiles
    description: A tile of a map at about 1 km, after any growth. The reference is left out.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, tile_x, tile_y]}}
    columns:
      - *map
      - *grid_id
      - {name: tile_x, data_type: integer, description: "The tile's column, from 0."}
      - {name: tile_y, data_type: integer, description: "The tile's row, from 0."}
      - {name: rast, data_type: raster, description: People per cell.}

  - name: map_accuracy
    description: A map against the reference, in a zone or everywhere, at one resolution.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, zone_id, resolution]}}
    columns:
      - *map
      - &zone_id {name: zone_id, data_type: text, description: "A zone of the level in `by`, or null for everywhere."}
      - &resolution
        name: resolution
        data_type: text
        description: "`native` for the map's own cells, `1km` for whole blocks of them."
      - &cells {name: cells, data_type: bigint, description: The number of cells.}
      - &people {name: people, data_type: float8, description: The map's people in them.}
      - {name: reference_people, data_type: float8, description: The reference's people in them.}
      - name: gofr
        data_type: float8
        description: >
          The goodness-of-fit ratio: squared error over the reference's squared deviation from its mean. It is
          0 for a perfect map and 1 for a flat one at that mean.
      - {name: gofr_normalised, data_type: float8, description: "The same, with each map divided by its total."}
      - {name: r2, data_type: float8, description: "The coefficient of determination, which is 1 − GOFR."}
      - {name: bias, data_type: float8, description: "The mean of map − reference, in people per cell."}
      - {name: rmse, data_type: float8, description: "The root mean square error, in people per cell."}
      - name: wdoc
        data_type: float8
        description: The mean degree of correspondence, with small windows weighing most.
      - name: rank
        data_type: integer
        description: 1 for the lowest GOFR. Null at `native`, where cells differ in size.

  - name: map_correspondence
    description: A map against the reference, in a zone or everywhere, at one window size.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, zone_id, resolution, window_cells]}}
    columns:
      - *map
      - *zone_id
      - *resolution
      - {name: window_cells, data_type: integer, description: The cells along each side of a window.}
      - {name: window_m, data_type: float8, description: That side in metres.}
      - name: doc
        data_type: float8
        description: "The degree of correspondence: 1 − Σ |map − reference| / 2 Σ reference."

  - name: map_summary
    description: A map, or the reference, at one resolution.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, resolution]}}
    columns:
      - *map
      - *resolution
      - *cells
      - &km2 {name: km2, data_type: float8, description: Their area.}
      - {name: total, data_type: float8, description: The map's people in them.}
      - {name: max_density, data_type: float8, description: "The highest density, in people per km²."}
      - name: empty_pct
        data_type: float8
        description: The share of cells that themselves hold under 0.1 people per km².
      - name: urban_pct
        data_type: float8
        description: The share of cells with over 1,000 people in the km² around them.
      - name: pareto_number
        data_type: float8
        description: The p for which the densest p% of cells hold (100 − p)% of people.
      - name: smoothed_empty_pct
        data_type: float8
        description: The share of cells with under 0.1 people in the km² around them.
      - name: smoothed_pareto_number
        data_type: float8
        description: The Pareto number, with cells ranked by the km² around them.

  - name: map_distribution
    description: A bin of density that holds any of a map's cells. Its edges are powers of 1.2.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, resolution, density_from]}}
    columns:
      - *map
      - *resolution
      - {name: density_from, data_type: float8, description: "The lower bound in people per km², included."}
      - {name: density_to, data_type: float8, description: The upper bound.}
      - *cells
      - *km2
      - *people
      - {name: cumulative_area_pct, data_type: float8, description: The share of the area in this bin and those below.}
      - {name: cumulative_people_pct, data_type: float8, description: The share of the people in them.}

  - name: map_profiles
    description: A map's cells above a threshold of density, against the reference's.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, resolution, threshold]}}
    columns:
      - *map
      - *resolution
      - {name: threshold, data_type: float8, description: People per km².}
      - {name: true_positives, data_type: bigint, description: Cells above it in both.}
      - {name: false_positives, data_type: bigint, description: Cells above it in the map alone.}
      - {name: false_negatives, data_type: bigint, description: Cells above it in the reference alone.}
      - {name: true_negatives, data_type: bigint, description: Cells above it in neither.}
      - &accuracy {name: accuracy, data_type: float8, description: The share of all cells on which the two agree.}
      - &recall
        name: recall
        data_type: float8
        description: The share of the reference's such cells that the map finds.
      - &precision {name: precision, data_type: float8, description: The share of the map's such cells that are right.}

  - name: map_classes
    description: A class of density in a map. Its scores are null without a reference.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, resolution, density_from]}}
    columns:
      - *map
      - *resolution
      - {name: density_from, data_type: integer, description: "The lower bound in people per km², included."}
      - {name: density_to, data_type: integer, description: "The upper bound. Null for the urban class, which is open."}
      - {name: cells_pct, data_type: float8, description: The share of the map's cells in the class.}
      - {name: people_pct, data_type: float8, description: The share of its people.}
      - *accuracy
      - *recall
      - *precision

  - name: map_pairs
    description: A pair of bins, of a map and of the reference, for a scatter plot.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, resolution, measure, map_from, reference_from]}}
    columns:
      - *map
      - *resolution
      - {name: measure, data_type: text, description: "`people` per cell, or `density` per km²."}
      - {name: map_from, data_type: float8, description: "The lower bound in the map: 0 or a power of 1.2."}
      - {name: reference_from, data_type: float8, description: The lower bound in the reference.}
      - *cells
      - {name: map_to, data_type: float8, description: The upper bound in the map.}
      - {name: reference_to, data_type: float8, description: The upper bound in the reference.}

  - name: map_risk
    description: A map's people under the risk layer, in a zone or everywhere.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, zone_id]}}
    columns:
      - *map
      - *zone_id
      - {name: people, data_type: float8, description: The people where the layer has data.}
      - {name: people_without_data, data_type: float8, description: "The people where it has none, who are left out."}
      - {name: mean_risk, data_type: float8, description: "The layer's mean, weighted by people."}

  - name: map_risk_thresholds
    description: A map's people above a threshold of risk, in a zone or everywhere.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, zone_id, threshold]}}
    columns:
      - *map
      - *zone_id
      - {name: threshold, data_type: float8, description: "The threshold, in the layer's units."}
      - {name: people, data_type: float8, description: The people whose risk is above it.}
      - &people_pct {name: people_pct, data_type: float8, description: Their share of the people with data.}

  - name: map_risk_distribution
    description: A bin of risk that holds any of a map's people, in a zone or everywhere.
    data_tests:
      - ecumene_one_row_per: {arguments: {key: [map, zone_id, risk_from]}}
    columns:
      - *map
      - *zone_id
      - {name: risk_from, data_type: float8, description: "The lower bound, left out."}
      - {name: risk_to, data_type: float8, description: "The upper bound, included."}
      - {name: people, data_type: float8, description: The people whose risk is in the bin.}
      - *people_pct
      - {name: cumulative_pct, data_type: float8, description: The share in this bin and those below.}
