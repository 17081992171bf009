{{ config(materialized='view') }}

{{ ecumene_union_of_layers(['stg_tiles', 'int_derived_after_load']) }}
