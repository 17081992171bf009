{% macro ecumene_zonal_polygon_functions() %}
    -- A published layer as it was known in a year, or else in its latest.
    create or replace function ecumene_zonal_layer(name text, wanted integer, of_classes boolean)
    returns zonal_layers language plpgsql stable parallel safe as $$
    declare
        chosen zonal_layers;
    begin
        select * into chosen from zonal_layers
        where layer = name and coalesce(year <= wanted, true)
        order by year desc limit 1;
        if not found then
            raise invalid_parameter_value using
                message = format('there is no published layer %s', name) || coalesce(' for ' || wanted, ''),
                hint = 'The table zonal_layers lists them, from `zonal.layers` in the study file.';
        elsif chosen.has_classes <> of_classes then
            raise invalid_parameter_value using
                message = format('%s holds %s', name, case when of_classes then 'no classes' else 'classes' end),
                hint = format('Use %s.', case when of_classes then 'zonal_stats' else 'zonal_classes' end);
        end if;
        return chosen;
    end
    $$;

    -- A polygon's piece of each tile, as zones are indexed. `shape` is in cell coordinates.
    create or replace function ecumene_pieces(shape geometry) returns table (
        tile_x integer, tile_y integer,
        starts integer[], lengths integer[], edge_cells integer[], area_shares float8[], people_shares float8[]
    ) language sql stable strict parallel safe as $$
        with pieces as materialized (
            select across, down, tile_size, st_collectionextract(st_intersection(shape, box), 3) as piece
            from grids,
                generate_series(
                    floor(least(greatest(st_xmin(shape), 0), width) / tile_size)::integer,
                    floor(greatest(least(st_xmax(shape), width - 1), -1) / tile_size)::integer
                ) as across,
                generate_series(
                    floor(least(greatest(st_ymin(shape), 0), height) / tile_size)::integer,
                    floor(greatest(least(st_ymax(shape), height - 1), -1) / tile_size)::integer
                ) as down,
                st_makeenvelope(
                    across * tile_size, down * tile_size,
                    least((across + 1) * tile_size, width), least((down + 1) * tile_size, height)
                ) as box
            where grid_id = 'study' and not st_isempty(shape) and st_intersects(shape, box)
        )
        select across, down, runs.*
        from pieces
        left join population_land as land on (land.tile_x, land.tile_y) = (across, down),
            lateral (
                select
                    array_agg(cell + 1) filter (where inside.whole_to > x),
                    array_agg(inside.whole_to - x) filter (where inside.whole_to > x),
                    array_agg(cell) filter (where inside.share > 1e-10),
                    array_agg(inside.share) filter (where inside.share > 1e-10),
                    array_agg(case
                        when land.outline is null or inside.share > 1 - 1e-10 then inside.share
                        when inside_ashore.share > 1e-10 then inside_ashore.share / coalesce(ashore.share, 1)
                        else 0
                    end) filter (where inside.share > 1e-10)
                from ecumene_outline_cells(piece) as inside
                left join ecumene_outline_cells(land.outline) as ashore using (y, x)
                left join ecumene_outline_cells(st_collectionextract(st_intersection(piece, land.outline), 3))
                    as inside_ashore using (y, x),
                    lateral (values ((y - down * tile_size) * tile_size + x - across * tile_size)) as cells (cell)
            ) as runs
    $$;

    -- What the piece functions need of a tile. A tile outside all zones and layers has no areas of
    -- its own, and borrows those of the nearest in its row, or else of the nearest row.
    create or replace function ecumene_zonal_tile(chosen zonal_layers, x integer, y integer)
    returns table (cells bytea, areas bytea, even_area float8, people bytea)
    language sql stable parallel safe as $$
        select
            coalesce(
                (
                    select st_asbinary(rast) from zonal_tiles
                    where (layer, tile_x, tile_y) = (chosen.layer, x, y) and year is not distinct from chosen.year
                ),
                ecumene_blank_tile((select tile_size from grids where grid_id = 'study'), chosen.fill)
            ),
            st_asbinary(rast),
            even_area,
            (
                select st_asbinary(rast) from maps
                where (map, year, tile_x, tile_y) = (chosen.people_method, chosen.people_year, x, y)
            )
        from (
            (select * from zonal_cell_areas where (tile_x, tile_y) = (x, y))
            union all
            (select * from zonal_cell_areas order by abs(tile_y - y), abs(tile_x - x) limit 1)
            limit 1
        ) as nearest
        offset 0
    $$;

    -- A polygon's area in m² if it reaches off the grid, and else null.
    create or replace function ecumene_area_off_grid(polygon geometry, shape geometry) returns float8
    language sql stable strict parallel safe as $$
        select st_area(st_transform(st_segmentize(ecumene_cut_at_antimeridian(lonlat), 0.1), 6933))
        from grids,
            st_collectionextract(st_forcesfs(st_force2d(polygon)), 3) as flat,
            st_transform(st_segmentize(flat, nullif(st_perimeter(flat), 0) / 500), 4326) as lonlat
        where
            grid_id = 'study' and not st_isempty(shape)
            and not st_covers(st_makeenvelope(-1e-6, -1e-6, width + 1e-6, height + 1e-6), st_envelope(shape))
    $$;
{% endmacro %}
