"""Where Ecumene keeps its own files: the embedded database and dbt's artefacts."""

import os
from pathlib import Path


def home() -> Path:
    if chosen := os.environ.get("ECUMENE_HOME"):
        return Path(chosen).expanduser().absolute()
    if os.geteuid() == 0:
        # PostgreSQL will run as an unprivileged user, who cannot enter root's home.
        return Path("/var/lib/ecumene")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "ecumene"
