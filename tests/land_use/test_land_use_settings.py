import re

import pytest

from ecumene.common.problems import InputError

HEAD = "region,year,residential,people\n"
EAST = "east,2040,200,100\n"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"classes": {"homes": 11, "farm": 21}}, "houses people `residential`"),
        ({"classes": {"residential": 11, "farm": [11, 21]}}, "code 11 is listed twice"),
        ({"calibrate": [2000, 2020]}, "would know the change"),
        ({"calibrate": [2005, 2010]}, "needs two years of `land`"),
        ({"start": 2012}, "`land` has only 2000, 2010, 2020"),
        ({"until": 2030}, "give `demand` a table"),
        ({"fixed": "residential"}, "`fixed` cannot hold"),
        ({"forbidden": {"wood": "frm"}}, "no class `frm`"),
        ({"economics": {"farm": {"discount_rate": 4}}}, "discount_rate"),
        ({"drivers": "land"}, "holds classes, which have no order"),
        ({"map": "people"}, "kind: categorical"),
        ({"population": "slope"}, "kind: extensive"),
        ({"classes": {"residential": 11, "farm": 21, "wood": 32, "water": 50}}, "`land@2000`: 31."),
        ({"forbidden": {"farm": "residential", "wood": "residential"}}, "`residential` would fall"),
        ({"protected": "slope"}, "`baseline` is infeasible in 2015 in the region east"),
        ({"neighbourhoods": [3]}, "radii in metres"),
        ({"rivals": {"edge": {"map": "guess"}}}, "built-in model"),
        ({"scenarios": {"a": {"replace": {"reserve": "slope"}}}}, "no driver `reserve`"),
    ],
)
def test_bad_settings_are_refused(checked_valley, changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        checked_valley.write(**changes).check()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEAD + EAST, "does not reach 2040 in west"),
        (HEAD + EAST + "west,2030,5,5", "does not reach 2040 in west"),
        (HEAD + EAST + "wets,2040,5,5", "regions that `regions` lacks: 'wets'"),
        (HEAD + EAST + "west,2040,5000,5", "infeasible in 2025 in the region west: its classes"),
        (HEAD + EAST + EAST, "repeat a region and year; keep one of each: 2, 3"),
        (HEAD + EAST + "west,2040,-5,5", "need a `residential` from 0 to 1e12: 3"),
        (HEAD + EAST + "west,,5,5", "need a whole `year`: 3"),
        ("region,year,residential\n", "no column `people`"),
        (
            "region,year,residential,people,wod\nwest,2040,5,5,5",
            "`wod` in demand.csv is not a class",
        ),
        (f"scenario,{HEAD}Open,{EAST}", "rows for `Open`, but no scenario of that name"),
        ("region,year,residential,people,water\n", "`water` is fixed"),
    ],
)
def test_bad_demand_tables_are_refused(checked_valley, table, message):
    with pytest.raises(InputError, match=re.escape(message)):
        checked_valley.write(table).check()


def test_a_spreadsheet_s_headings_and_delimiter_are_read(checked_valley):
    table = "Demand\n\nRegion;Year;Residential;People;Note\n"
    table += "west;2040;300,5;90;plan 2\neast;2040;200;0;\n"
    checked_valley.write(table).check()
    with pytest.raises(InputError, match="need a `residential` from 0 to 1e12: 4"):
        checked_valley.write(table.replace("300", "-300")).check()
