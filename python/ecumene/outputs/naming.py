"""A study that has run is given by its file or by its name."""

from pathlib import Path

from ecumene.study.read import read_study


def name_and_file(study: str | Path) -> tuple[str, Path | None]:
    if str(study).isidentifier() and not Path(study).is_file():
        return str(study), None
    return read_study(Path(study)).name, Path(study).absolute()
