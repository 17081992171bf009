models:
  - name: group_factors
    description: A group in a source zone of a map, with its share of the zone's people.

  - name: group_tiles
    description: A tile of a group's map, with the deposits of zones that hold no cell's centre.
    columns:
      - {name: rast, description: The group's people per cell.}

  - name: group_ledger
    description: An age or sex group in a source zone, with the people that its map holds for it.
    data_tests: [balanced]
    columns:
      - &method {name: method, description: "The population method, as the study names it."}
      - &year {name: year, description: The census year.}
      - &group {name: group_name, description: "The group, named after its census column."}
      - {name: zone_id, description: The source zone.}
      - {name: census, description: The group's people counted in the zone.}
      - {name: placed, description: "The group's people in the zone, read back from its map."}
      - {name: fallback, description: "The zone's fallback, as in `population_ledger`."}

  - name: group_maps
    description: >
      A tile of an age or sex group's map, on the study grid. A method's groups sum to its map in
      `maps`. Where there is no tile, nobody lives.
    columns:
      - *method
      - *year
      - *group
      - {name: tile_x, description: "The tile's column, from 0 in the west."}
      - {name: tile_y, description: "The tile's row, from 0 in the north."}
      - {name: rast, description: "The group's people per cell, as float32."}

  - name: zone_groups
    description: An age or sex group in a zone of any level. A zone's groups sum to `zone_population`.
    data_tests: [groups_sum_to_total]
    columns:
      - *method
      - *year
      - {name: level, description: The level of zones.}
      - {name: zone_id, description: The zone.}
      - *group
      - {name: census, description: "The group's count, where this level's census has the group."}
      - {name: estimate, description: "The group's people in the zone, as mapped."}

  - name: group_metrics
    description: A score of a group's map on a validation level, in the form of `metrics`.

unit_tests:
  - name: a_group_takes_its_share_and_an_empty_zone_none
    model: group_factors
    given:
      - input: ref('population_plan')
        rows: [{level: towns}]
      - input: ref('population_ledger')
        rows:
          - {method: m, year: 2020, zone_id: a, census: 40, fallback: area}
          - {method: m, year: 2020, zone_id: b, census: 0, fallback: point}
      - input: source('raw', 'records')
        format: sql
        rows: |
          select 'groups.counts' as name, 0 as position, record::jsonb from (values
            ('{"level": "towns", "zone_id": "a", "year": 2020, "counts": {"old": 10}}'),
            ('{"level": "towns", "zone_id": "b", "year": 2020, "counts": {"old": 0}}'),
            ('{"level": "wards", "zone_id": "a", "year": 2020, "counts": {"old": 3}}')
          ) as records (record)
    expect:
      rows:
        - {zone_id: a, group_name: old, census: 10, factor: 0.25, fallback: null}
        - {zone_id: b, group_name: old, census: 0, factor: 0, fallback: point}
