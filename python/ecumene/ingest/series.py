"""From the keys that say where data lies to its sources."""

from pathlib import Path

from ecumene.ingest.database import DatabaseSource, tables_by_year
from ecumene.ingest.memory import MemorySource
from ecumene.ingest.products import file_source
from ecumene.ingest.readers import files
from ecumene.ingest.sources import Source
from ecumene.study.inputs import Input


def sources_of(spec: Input, folder: Path) -> dict[int | None, Source]:
    """The source of each year of a series; else the one source, under None."""
    if spec.data:
        return {None: MemorySource(spec.data.content, spec.origin)}
    if spec.query:
        return {None: DatabaseSource(spec.origin, spec.query)}
    if spec.table:
        return {year: DatabaseSource(name) for year, name in tables_by_year(spec.table).items()}
    assert spec.file
    return {
        year: file_source(path, folder) for year, path in files.series(folder, spec.file).items()
    }
