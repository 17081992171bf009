{{ config(materialized='view') }}

{{ ecumene_union_of_layers(['int_tiles_after_load', 'int_imagery_layers']) }}
