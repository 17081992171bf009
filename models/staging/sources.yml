sources:
  - name: raw
    description: What `ecumene load` stores. Cells are numbered from 0, row by row in their tile.
    schema: "{{ target.schema[:-6] }}__raw"
    tables:
      - name: study
        description: The one row of the study's settings, and its files' checksums.
      - name: records
        description: A row of a small table that a workflow prepared from its settings or files.
      - name: grids
        description: A grid. `study` is the study's own.
      - name: layers
        description: One band and year of a layer or method, whether loaded or still to be made.
      - name: tiles
        description: A tile of a loaded layer. One that is absent holds the layer's `fill`.
      - name: cell_areas
        description: A tile of true cell areas in m², wherever there are zones.
      - name: zones
        description: A zone, with the cell of the study grid under a point on its surface.
      - name: census
        description: A zone's people in a year.
      - name: zone_runs
        description: >
          The runs of cells in a tile whose centres a zone holds. A null zone stands for the cells
          outside every zone.
      - name: zone_cover
        description: A zone's runs of whole cells in a tile, and its edge cells with their shares.
      - name: land
        description: >
          The part of a tile that the source zones cover, in cell coordinates, if they cover any
          of its cells in part.
