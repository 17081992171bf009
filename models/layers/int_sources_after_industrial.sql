{{ config(materialized='view') }}

{{ ecumene_union_of_layers(['int_tiles_after_imagery', 'int_industrial_layers']) }}
