"""What the names of columns and files suggest, in the languages that censuses most often use."""

import re
import unicodedata

YEAR_IN_NAME = r"(?<!\d)(?:19|20)\d\d(?!\d)"

PEOPLE = (
    r"\b(pop|pob|people|persons?\b|personas|pessoas|resident|inhabit|habitant|abitanti|einwohner"
    r"|ewz\b|bevolk|inwoners|befolk|ludnosc|penduduk|tot ?p(op)?\b)"
)
TOTAL = r"\b(tota|gesamt|insgesamt|ensemble|all\b)"
RATIO = r"dens|dicht|pct|percent|share|rate\b|area|km|\bper\b"
YEAR = r"\b(year|yr|ano|anio|annee|anno|jahr|jaar|time period)\b"
ID = r"id\b|\b(id|cod|geocod|pcode|fips|nuts|insee|ags|key)"
LABEL = r"\b(name|nom|naam|label|libelle)"
X = r"^(x|lon|lng|long|longitude?|longitud|laenge|east|easting|(point|coord) x|x coord\w*)$"
Y = r"^(y|lat|latitude?|latitud|breite|north|northing|(point|coord) y|y coord\w*)$"
HEIGHT = r"height|altura|hauteur|hohe|hoogte"
HOMES = r"dwell|household|vivienda|hogar|logement"
COUNTED = rf"{PEOPLE}|census|gpw|worldpop|landscan"
AMOUNT = rf"{COUNTED}|{HOMES}|count\b|volume|surface|area\b"
BUILDINGS = rf"{HOMES}|buil[dt]|footprint|settle|address|homes|houses|edifici|batiment|gebaude"
UNPEOPLED = (
    r"water|\b(lakes?|rivers?|sea|ocean|agua|eau|wasser|parks?|land|dry)\b|wetland|flood|glacier"
    r"|forest|wood|tree|crop|protect|reserve|cloud|industr"
)
SEX_OR_AGE = r"\b(sex|gender|age|edad|alter|geschlecht)"
FLOORS = r"floor|store?ys|stories|levels|pisos|plantas|etage"
MEASURE = HEIGHT + r"|dens|dicht|pct|percent|rate\b|light|elev|\bdem\b|slope|dist|access|ndvi|temp"


def suggests(words: str, name: str) -> bool:
    """Whether a name has one of the words in it, in any case and with any accents."""
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return bool(re.search(words, re.sub("[^a-z]+", " ", plain).strip()))
