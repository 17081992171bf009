{{ config(materialized='view') }}

{{ ecumene_union_of_layers(['int_tiles_after_industrial', 'int_population_layers']) }}
