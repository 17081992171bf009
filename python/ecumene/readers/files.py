"""Finding a study's files, and telling when they have changed."""

import glob
import hashlib
import re
from functools import cache
from pathlib import Path

from ecumene.errors import InputError

SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")


def locate(folder: Path, file: str) -> Path:
    path = folder / Path(file).expanduser()
    if not path.exists():
        raise InputError(f"there is no file {path}. Paths are relative to the study file.")
    return path


def series(folder: Path, file: str) -> dict[int | None, Path]:
    """The file of each year where the path holds `{year}`; else the one file, under None."""
    if "{year}" not in file:
        return {None: locate(folder, file)}
    parts = str(folder / Path(file).expanduser()).split("{year}")
    pattern = re.escape(parts[0]) + r"(\d{4})" + r"\1".join(map(re.escape, parts[1:]))
    paths = glob.glob(("[0-9]" * 4).join(map(glob.escape, parts)))  # noqa: PTH207
    found = {int(match[1]): Path(path) for path in paths if (match := re.fullmatch(pattern, path))}
    if not found:
        raise InputError(f"no file matches {'{year}'.join(parts)} with a four-digit year")
    return dict(sorted(found.items()))


def companions(path: Path) -> list[Path]:
    """A vector file or table, with the other files that hold parts of it."""
    if path.is_dir():
        return sorted(part for part in path.iterdir() if part.is_file())
    others = [path.with_suffix(suffix) for suffix in SHAPEFILE_PARTS if path.suffix == ".shp"]
    return [part for part in (path, *others, Path(f"{path}-wal")) if part.exists()]


def checksum(path: Path) -> str:
    """The SHA-256 of a file's content."""
    status = path.stat()
    return _checksum(path, status.st_size, status.st_ctime_ns)


@cache
def _checksum(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
