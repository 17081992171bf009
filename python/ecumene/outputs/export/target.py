"""Where an export or a report may go: never over an input, and over anything else only whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ecumene.common.problems import InputError
from ecumene.ingest.readers import files
from ecumene.ingest.readers.gdal import offline
from ecumene.ingest.sources import FileSource
from ecumene.outputs.results import Results
from ecumene.study.read import read_study

INCOMPLETE = "it came out incomplete, and any earlier file stands. Check that the disk has room."


@contextmanager
def replacing(path: Path, results: Results) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is complete."""
    try:
        if path.exists() and any(_is_same(x, path) for x in _inputs(results)):
            raise InputError(f"{path} is one of the study's inputs. Write to another file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".ecumene", dir=path.parent) as folder:
            draft = Path(folder, f"export{path.suffix}")
            yield draft
            with draft.open("rb+") as file:  # a full disk may show only now
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError):  # it is gone, or is no path at all, as a query is not
        return one.samefile(other)
    return False


def _inputs(results: Results) -> Iterator[Path]:
    """The study file, the files of its last load and run, and those that it names now."""
    run = results.published_run()
    study = results.path or Path(run.get("study_file") or "no file").absolute()
    folder = study.parent if results.path else Path(run.get("folder") or study.parent)
    yield study
    query = """
        select to_jsonb(runs) ->> 'folder', jsonb_object_keys(inputs) from runs where run_id in (
            (select max(run_id) from runs where inputs is not null),
            (select max(run_id) from runs where published_at is not null)
        )
    """
    for start, file in results.connection.execute(query):
        yield from (folder / file, Path(start or folder, file))
    for file in (read_study(results.path) if results.path else results.study).named_files():
        with suppress(InputError), offline():  # a faulty entry is for `check` to report
            for path in files.series(folder, file).values():
                yield from files.companions(path)
                yield from FileSource(path).files
