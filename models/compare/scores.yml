models:
  - name: map_accuracy
    description: A map against the reference, in a zone or everywhere, at one resolution.
    data_tests:
      - one_row_per: {arguments: {key: [map, zone_id, resolution]}}
    columns:
      - &map
        name: map
        description: "A name from `maps`, a population method, `composite` or `reference`."
      - &zone_id {name: zone_id, description: "A zone of the level in `by`, or null for everywhere."}
      - &resolution
        name: resolution
        description: "`native` for the map's own cells, `1km` for whole blocks of them."
      - &cells {name: cells, description: The number of cells.}
      - &people {name: people, description: The map's people in them.}
      - {name: reference_people, description: The reference's people in them.}
      - name: gofr
        description: >
          The goodness-of-fit ratio: squared error over the reference's squared deviation from its
          mean. It is 0 for a perfect map and 1 for a flat one at that mean.
      - {name: gofr_normalised, description: "The same, with each map divided by its total."}
      - {name: r2, description: "The coefficient of determination, which is 1 − GOFR."}
      - {name: bias, description: "The mean of map − reference, in people per cell."}
      - {name: rmse, description: "The root mean square error, in people per cell."}
      - {name: wdoc, description: "The mean degree of correspondence, with small windows weighing most."}
      - {name: rank, description: "1 for the lowest GOFR. Null at `native`, where cells differ in size."}

  - name: map_correspondence
    description: A map against the reference, in a zone or everywhere, at one window size.
    columns:
      - *map
      - *zone_id
      - *resolution
      - {name: window_cells, description: The cells along each side of a window.}
      - {name: window_m, description: That side in metres.}
      - {name: doc, description: "The degree of correspondence: 1 − Σ |map − reference| / 2 Σ reference."}

  - name: map_summary
    description: A map, or the reference, at one resolution.
    data_tests:
      - one_row_per: {arguments: {key: [map, resolution]}}
    columns:
      - *map
      - *resolution
      - *cells
      - &km2 {name: km2, description: Their area.}
      - {name: total, description: The map's people in them.}
      - {name: max_density, description: "The highest density, in people per km²."}
      - {name: empty_pct, description: The share of cells that themselves hold under 0.1 people per km².}
      - {name: urban_pct, description: "The share of cells with over 1,000 people in the km² around them."}
      - {name: pareto_number, description: The p for which the densest p% of cells hold (100 − p)% of people.}
      - {name: smoothed_empty_pct, description: The share of cells with under 0.1 people in the km² around them.}
      - {name: smoothed_pareto_number, description: "The Pareto number, with cells ranked by the km² around them."}

  - name: map_distribution
    description: A bin of density that holds any of a map's cells. Its edges are powers of 1.2.
    columns:
      - *map
      - *resolution
      - &density_from {name: density_from, description: "The lower bound in people per km², included."}
      - {name: density_to, description: The upper bound.}
      - *cells
      - *km2
      - *people
      - {name: cumulative_area_pct, description: The share of the area in this bin and those below.}
      - {name: cumulative_people_pct, description: The share of the people in them.}

  - name: map_profiles
    description: A map's cells above a threshold of density, against the reference's.
    columns:
      - *map
      - *resolution
      - {name: threshold, description: People per km².}
      - {name: true_positives, description: Cells above it in both.}
      - {name: false_positives, description: Cells above it in the map alone.}
      - {name: false_negatives, description: Cells above it in the reference alone.}
      - {name: true_negatives, description: Cells above it in neither.}
      - &accuracy {name: accuracy, description: The share of all cells on which the two agree.}
      - &recall {name: recall, description: The share of the reference's such cells that the map finds.}
      - &precision {name: precision, description: The share of the map's such cells that are right.}

  - name: map_classes
    description: A class of density in a map. Its scores are null without a reference.
    columns:
      - *map
      - *resolution
      - *density_from
      - {name: density_to, description: "The upper bound. Null for the urban class, which is open."}
      - {name: cells_pct, description: The share of the map's cells in the class.}
      - {name: people_pct, description: The share of its people.}
      - *accuracy
      - *recall
      - *precision

  - name: map_pairs
    description: A pair of bins, of a map and of the reference, for a scatter plot.
    columns:
      - *map
      - *resolution
      - {name: measure, description: "`people` per cell, or `density` per km²."}
      - {name: map_from, description: "The lower bound in the map: 0 or a power of 1.2."}
      - {name: reference_from, description: The lower bound in the reference.}
      - *cells
      - {name: map_to, description: The upper bound in the map.}
      - {name: reference_to, description: The upper bound in the reference.}

  - name: map_risk
    description: A map's people under the risk layer, in a zone or everywhere.
    columns:
      - *map
      - *zone_id
      - {name: people, description: The people where the layer has data.}
      - {name: people_without_data, description: "The people where it has none, who are left out."}
      - {name: mean_risk, description: "The layer's mean, weighted by people."}

  - name: map_risk_thresholds
    description: A map's people above a threshold of risk, in a zone or everywhere.
    columns:
      - *map
      - *zone_id
      - {name: threshold, description: "The threshold, in the layer's units."}
      - {name: people, description: The people whose risk is above it.}
      - &people_pct {name: people_pct, description: Their share of the people with data.}

  - name: map_risk_distribution
    description: A bin of risk that holds any of a map's people, in a zone or everywhere.
    columns:
      - *map
      - *zone_id
      - {name: risk_from, description: "The lower bound, left out."}
      - {name: risk_to, description: "The upper bound, included."}
      - {name: people, description: The people whose risk is in the bin.}
      - *people_pct
      - {name: cumulative_pct, description: The share in this bin and those below.}
