{% macro outline_functions() %}
    -- A polygon in longitude and latitude around a box of a grid, for filtering. Over the 180th
    -- meridian it is the whole band of latitudes, and off the projection the whole world.
    create function lonlat_outline(box geometry, srid integer, wkt text) returns geometry
    language plpgsql immutable strict as $$
    declare
        outline geometry := st_segmentize(st_setsrid(box, srid), st_perimeter(box) / 64);
    begin
        outline := case
            when srid = 0 then st_transform(outline, wkt, 4326) else st_transform(outline, 4326)
        end;
        if st_xmin(outline) >= 180 then
            outline := st_translate(outline, -360, 0);
        end if;
        if st_xmax(outline) > 180 or st_xmax(outline) - st_xmin(outline) > 180 then
            return st_makeenvelope(-180, st_ymin(outline), 180, st_ymax(outline), 4326);
        end if;
        return outline;
    exception when internal_error then
        return st_makeenvelope(-180, -90, 180, 90, 4326);
    end
    $$;
{% endmacro %}
