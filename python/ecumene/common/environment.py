"""Settings of the process: its memory, and variables that libraries read."""

import atexit
import ctypes
import gc
import os
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


def collect_garbage_rarely() -> None:
    """Imports and dbt's graph are millions of objects that all last, so searching them is waste."""
    bytes(30 << 20)  # once it has freed so large a block, glibc keeps tiles' memory for the next
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def release_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so the next ones would add to it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def variables_set(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Set variables, or with None unset them, until the block ends."""
    before = {name: os.environ.get(name) for name in variables}
    _apply(variables)
    try:
        yield
    finally:
        _apply(before)


def _apply(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
