"""Adds nothing to the demo yet."""

from pathlib import Path
from typing import Any

from ecumene.demo.country import Country


def write(country: Country, folder: Path) -> dict[str, Any]:
    return {}
