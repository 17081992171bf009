"""Where Ecumene keeps its own files: its dbt project, the embedded database and dbt's artefacts."""

import os
from functools import cache
from pathlib import Path


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def project_folder() -> Path:
    """The dbt project: that of the checkout if this is one, else the wheel's copy."""
    package = Path(__file__).parents[1]
    checkout = package.parents[1]
    is_checkout = package.parent.name == "python" and (checkout / "dbt_project.yml").exists()
    return checkout if is_checkout else package / "_project"


@cache
def project_files(pattern: str) -> list[str]:
    """The paths within the dbt project that match a pattern, in order."""
    folder = project_folder()
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob(pattern))


def home() -> Path:
    if chosen := os.environ.get("ECUMENE_HOME"):
        return Path(chosen).expanduser().absolute()
    if is_root():
        # PostgreSQL will run as an unprivileged user, who cannot enter root's home.
        return Path("/var/lib/ecumene")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "ecumene"
