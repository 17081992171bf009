-- Whole billionths add up alike in any order, and far faster than numeric does.
select
    method,
    year,
    pieces.grid_id,
    pieces.level,
    pieces.zone_id,
    ledger.group_name,
    greatest(sum((1e9 * pieces.people * ledger.share)::bigint)::float8 / 1e9, 0) as people
from {{ ref('int_group_pieces') }} as pieces
inner join {{ ref('group_ledger') }} as ledger using (method, year)
where pieces.source_id = ledger.zone_id
group by method, year, pieces.grid_id, pieces.level, pieces.zone_id, ledger.group_name
