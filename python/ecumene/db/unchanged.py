"""Knowing that a study's files are as they were, without the libraries that read them.

After a run, `builds` gets a digest of the code, the settings, each input's bytes, and the names in
the folders around the inputs. Those names show any new year, tile or sidecar file. A study that
this cannot vouch for is loaded as usual, which finds what has changed by itself.
"""

import json
import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ecumene.common.checksums import checksum
from ecumene.common.executor import cores
from ecumene.common.problems import InputError
from ecumene.common.version import code_version
from ecumene.db.connect import Connection, scalar
from ecumene.db.fingerprints import FILES, WHOLE, digest, record
from ecumene.study.schema import Study

PATTERN_IN_A_FOLDER = re.compile(r'(?:[*?]|\{year\}|(?<![ \[])\[)[^"]*[/\\]')


def is_unchanged(connection: Connection, study: Study, folder: Path) -> bool:
    entry = scalar(connection, "select fingerprint from builds where model = %s", FILES)
    inputs: dict[str, str] = scalar(connection, "select inputs from study") or {}
    try:
        with ThreadPoolExecutor(cores()) as pool:
            return entry == _entry(study, folder, inputs) and [*inputs.values()] == [
                *pool.map(checksum, (folder / name for name in inputs))
            ]
    except (OSError, InputError):
        return False


def remember(connection: Connection, study: Study, folder: Path, loaded_from: float) -> None:
    """Record the digest, unless a folder has changed since the time that loading began."""
    inputs = scalar(connection, "select inputs from study")
    connection.execute("delete from builds where model = %s", [FILES])
    if (
        not PATTERN_IN_A_FOLDER.search(_settings(study))
        and all(os.path.isfile(folder / name) for name in inputs)  # noqa: PTH113 (a query's is long)
        and all(x.stat().st_mtime < loaded_from for x in _folders(folder, inputs))
        and all(os.access(x, os.R_OK) for x in _folders(folder, inputs))
    ):
        record(connection, {FILES: {WHOLE: _entry(study, folder, inputs)}})


def _settings(study: Study) -> str:
    return json.dumps(study.model_dump(mode="json", by_alias=True))


def _entry(study: Study, folder: Path, inputs: Iterable[str]) -> str:
    names = [(x, sorted(y.name for y in x.iterdir())) for x in _folders(folder, inputs)]
    return digest(code_version(), _settings(study), folder.absolute(), names)


def _folders(folder: Path, inputs: Iterable[str]) -> list[Path]:
    """The study's folder, and each on the way from there to an input."""
    return sorted({folder.absolute() / x for name in inputs for x in Path(name).parents})
