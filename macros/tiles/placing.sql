{% macro ecumene_placing_functions() %}
    -- Always true. The planner gives up a parallel join that is no cheaper in itself, before it
    -- sees the work that follows. This puts the price of that work on the scan of the tiles.
    create function priced_as_work(tile raster) returns boolean
    language plpgsql immutable parallel safe cost 1000000 as $$ begin return true; end $$;

    -- One tile of people: scaled weights, plus those of zones that hold no cell's centre.
    -- Each of those gets back its share of its cell, so that all in it bear float32's rounding alike.
    create function place_people(
        weights raster, unmasked raster, areas raster, of_level text, x integer, y integer,
        zone_ids text[], sources integer[], factors float8[], cells integer[], people float8[],
        out rast raster, out point_shares float8[]
    ) returns setof record language plpgsql stable parallel safe cost 1000000 rows 1 as $$
    declare
        size integer;
        held float8[];
    begin
        rast := scale_zones(
            array[
                weights,
                case when 2 = any(sources) then unmasked end,
                case when 3 = any(sources) or weights is null then areas end
            ],
            of_level, x, y, zone_ids, sources, factors
        );
        if cells is not null then
            size := st_width(rast);
            held := cell_values(rast);
            for n in 1..cardinality(cells) loop
                held[cells[n] / size + 1][cells[n] % size + 1] :=
                    held[cells[n] / size + 1][cells[n] % size + 1] + people[n];
            end loop;
            for n in 1..cardinality(cells) loop
                point_shares[n] :=
                    people[n] / greatest(held[cells[n] / size + 1][cells[n] % size + 1], 1e-300);
            end loop;
            rast := st_setvalues(rast, 1, 1, 1, held);
        end if;
        return next;
    end
    $$;
{% endmacro %}
