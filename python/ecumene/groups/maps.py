"""A group's published map, which is asked for as `method:group`."""

from ecumene.database.session import TileReader
from ecumene.errors import InputError, listing
from ecumene.results import Results
from ecumene.study.references import suggestion


def group_reader(results: Results, name: str, year: int | None = None) -> TileReader:
    query = "select distinct method || ':' || group_name as name, year from group_ledger order by 2"
    found = results.query(query)
    years = found.year[found["name"] == name].tolist()
    if not years:
        names = sorted(set(found["name"]))
        raise InputError(f"there is no group's map named `{name}`. {suggestion(name, names)}")
    if year is not None and year not in years:
        raise InputError(f"`{name}` has no map for {year}; it is for {listing(years)}")
    method, group = name.split(":", 1)
    key = {"method": method, "group_name": group, "year": year or years[-1]}
    return TileReader(results.connection, "group_maps", results.grid, 0, **key)
