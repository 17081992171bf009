{{ config(materialized='view') }}

{{ ecumene_union_of_layers(['int_sources_after_industrial', 'int_derived_after_industrial']) }}
