exposures:
  - name: bi_dashboards
    label: BI tools
    type: dashboard
    description: Read `metrics` and `zone_population` with `ecumene db url --read-only`.
    owner: &owner {name: The study's analysts}
    depends_on: [ref('metrics'), ref('zone_population'), ref('population_ledger')]

  - name: gis
    label: QGIS and GDAL
    type: application
    description: Open `maps` as a raster, and the zones and cells as vector layers.
    owner: *owner
    depends_on: [ref('maps'), ref('zone_population'), ref('population_cells')]

  - name: report
    label: ecumene report
    type: analysis
    description: One offline HTML file, drawn from the published results.
    owner: *owner
    depends_on: [ref('publish')]
