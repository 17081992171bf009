{% macro ecumene_outline_functions() %}
    -- A polygon in longitude and latitude around a box of a grid. Over the 180th meridian its
    -- longitudes run on past 180. Off the projection it is the whole world.
    create function unbroken_outline(box geometry, srid integer, wkt text) returns geometry
    language plpgsql immutable strict as $$
    declare
        outline geometry := st_segmentize(st_setsrid(box, srid), st_perimeter(box) / 64);
        world geometry := st_makeenvelope(-180, -90, 180, 90, 4326);
        shifted geometry;
    begin
        outline := case
            when srid = 0 then st_transform(outline, wkt, 4326) else st_transform(outline, 4326)
        end;
        if st_xmax(outline) = 'infinity' then
            return world;
        elsif st_xmin(outline) >= 180 then
            return st_translate(outline, -360, 0);
        elsif st_xmax(outline) - st_xmin(outline) <= 180 then
            return outline;
        end if;
        shifted := st_shiftlongitude(outline);
        if st_xmax(shifted) - st_xmin(shifted) <= 180 then
            return shifted;
        end if;
        -- So wide an outline within one hemisphere may go round the pole.
        return st_makeenvelope(
            -180, least(st_ymin(outline), case when st_ymax(outline) < 0 then -89.8 end),
            180, greatest(st_ymax(outline), case when st_ymin(outline) > 0 then 89.8 end),
            4326
        );
    exception when internal_error then
        return world;
    end
    $$;

    -- The same for filtering. Over the 180th meridian it is the whole band of latitudes.
    create function lonlat_outline(box geometry, srid integer, wkt text) returns geometry
    language sql immutable strict set search_path from current as $$
        select case
            when st_xmin(outline) >= -180 and st_xmax(outline) <= 180 then outline
            else st_makeenvelope(-180, st_ymin(outline), 180, st_ymax(outline), 4326)
        end
        from unbroken_outline(box, srid, wkt) as outline
    $$;
{% endmacro %}
