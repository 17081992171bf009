"""Digests of files, each taken once in a process unless the file changes."""

import hashlib
from functools import cache
from pathlib import Path

from ecumene.common.problems import InputError


def checksum(path: Path) -> str:
    """The SHA-256 of a file's content."""
    try:
        status = path.stat()
        return _checksum(path.absolute(), status.st_size, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@cache
def _checksum(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
