{{ config(materialized='table') }}

-- Generated homes: one in the first and third wards, and three in each of the others.
select st_point(4000000 + east, 3000530, 3035) as geom
from unnest(array[420, 1130, 1470, 1820, 2560, 3240, 3310, 3780]) as east
