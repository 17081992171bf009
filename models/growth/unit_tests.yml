unit_tests:
  - name: a_dip_builds_nothing_and_full_land_leaves_a_shortfall
    model: growth_demand
    # The baseline's 4,000 people need 200 cells, so 2,000 need 100. The spread is ln(2) / 1.96.
    given:
      - input: ref('stg_growth_people')
        format: csv
        rows: |
          scenario,zone_id,year,population,population_source
          s,a,2010,1800,census
          s,a,2011,2000,census
          s,a,2012,1900,census
          s,a,2013,2000,census
          s,a,2014,2200,extrapolated
          baseline,a,2011,4000,census
          baseline,a,2012,4000,census
          baseline,a,2013,4000,census
          baseline,a,2014,4000,census
      - input: ref('int_growth_series')
        format: csv
        rows: |
          zone_id,series,year,value,spread
          a,built_cells,2011,200,0.3536
          a,built_cells,2012,200,0.3536
          a,built_cells,2013,200,0.3536
          a,built_cells,2014,200,0.3536
      - input: ref('growth_history')
        rows:
          - {zone_id: a, year: 2005, built_cells: 80, population: 1000}
          - {zone_id: a, year: 2010, built_cells: 90, population: 1800}
      - input: ref('int_growth_cells')
        rows:
          - {zone_id: a, year: 2010, count: 90}
          - {zone_id: a, year: null, count: 14}
    expect:
      format: csv
      rows: |
        scenario,year,needed_cells,demand,converted,shortfall,built_cells,cells_lower,cells_upper,line_cells,constant_density_cells
        s,2011,100,10,10,0,100,95,104,92,100
        s,2012,95,0,0,0,100,95,104,94,100
        s,2013,100,0,0,0,100,95,104,96,100
        s,2014,110,10,4,6,104,100,104,98,104
        baseline,2011,200,110,14,96,104,104,104,92,104
        baseline,2012,200,0,0,0,104,104,104,94,104
        baseline,2013,200,0,0,0,104,104,104,96,104
        baseline,2014,200,0,0,0,104,104,104,98,104

  - name: cells_convert_by_lit_score_then_nearness_then_draw
    model: int_growth_conversions
    # In 2011 lights put cell 4 (0.5) ahead of cell 1 (0.09). In 2012 cell 1 leads; then 2, 3 and 5
    # tie, 2 is farther from built land, and 5 has the lower draw.
    given:
      - input: ref('growth_history')
        rows: []
      - input: ref('growth_demand')
        rows:
          - {scenario: baseline, zone_id: a, year: 2011, converted: 1}
          - {scenario: baseline, zone_id: a, year: 2012, converted: 2}
      - input: ref('int_growth_candidates')
        format: csv
        rows: |
          role,origin,zone_id,cells,scores,distances,draws,lights
          forecast,2010,a,"{1,2,3}","{0.9,0.3,0.3}","{1,2,1}","{10,20,50}","{0.1,1,1,1,1,1}"
          forecast,2010,a,"{4,5}","{0.5,0.3}","{3,1}","{40,30}","{1,1,1,1}"
          edge,2010,a,"{1,3,5,2}",,"{1,1,1,2}","{10,50,30,20}",
    expect:
      format: csv
      rows: |
        model,year,cell
        forecast,2011,4
        forecast,2012,1
        forecast,2012,5
        edge,2011,1
        edge,2012,5
        edge,2012,3

  - name: extent_and_change_are_scored_apart
    model: growth_scores
    # Codes: 15 stayed built, 11 reverted, 13 a hit, 5 a miss, 9 a false alarm, 1 stayed open.
    given:
      - &codes
        input: ref('stg_growth_plan')
        rows: [{at_start_bit: 2, in_reference_bit: 4, probability_unit: 131072}]
      - input: ref('growth_overlays')
        rows:
          - {reference: observed, year: 2015, models: '{"forecast": 8, "no_change": 2}'}
      - input: ref('int_growth_counts')
        format: csv
        rows: |
          reference,year,zone_id,code,cells
          observed,2015,a,15,8
          observed,2015,a,11,2
          observed,2015,a,13,4
          observed,2015,a,5,4
          observed,2015,a,9,2
          observed,2015,b,1,50
    expect:
      format: csv
      rows: |
        model,zone_id,hits,misses,false_alarms,figure_of_merit,quantity_error,allocation_error,recall,precision,reverted_cells
        forecast,a,4,4,2,0.4,2,4,0.75,0.75,2
        forecast,b,0,0,0,,0,0,,,0
        forecast,,4,4,2,0.4,2,4,0.75,0.75,2
        no_change,a,0,8,0,0,8,0,0.5,0.8,2
        no_change,b,0,0,0,,0,0,,,0
        no_change,,0,8,0,0,8,0,0.5,0.8,2

  - name: probabilities_are_banded_on_open_land
    model: growth_reliability
    # 50% is 6,553,600 and 100% is 13,107,200. The last row was built at the start.
    given:
      - *codes
      - input: ref('int_growth_counts')
        format: csv
        rows: |
          reference,year,code,cells
          observed,2015,1,9
          observed,2015,5,1
          observed,2015,6553601,3
          observed,2015,6553605,1
          observed,2015,13107207,20
    expect:
      format: csv
      rows: |
        up_to_pct,cells,built_cells,forecast_pct,observed_pct,brier
        0,10,1,0,10,0.1
        50,4,1,50,25,0.25
