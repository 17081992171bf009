"""A run: it holds its study's advisory lock from start to end, and is recorded in `runs`."""

import threading
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version

import psycopg
from psycopg.types.json import Jsonb

from ecumene import __version__
from ecumene.database.connect import connect, scalar
from ecumene.database.ownership import require_own
from ecumene.database.schemas import Schemas, create_schemas, migrate, require_schemas
from ecumene.progress import Step, say

LIBRARIES = ("dbt-core", "numpy", "rasterio", "shapely", "pyproj", "scikit-learn", "torch")


class Run:
    """Ends with its `with` block, or with `finish`. Without a command it only holds the lock."""

    current: "Run | None" = None  # how dbt, in this process, joins the run that started it

    def __init__(
        self,
        url: str,
        study: str,
        command: str | None,
        create: bool = False,
        owner: Path | None = None,
    ) -> None:
        self.url, self.schemas = url, Schemas.of(study)
        self.connection = connect(url, self.schemas.raw, self.schemas.results)
        self.id: int | None = None
        self.progress: Step | None = None
        self.errors: list[Exception] = []  # raised in Python models, which dbt turns into text
        self.stopping = threading.Event()  # set by Ctrl-C, for long Python models to heed
        try:
            self._lock()
            (create_schemas if create else require_schemas)(self.connection, self.schemas)
            migrate(self.connection, self.schemas)
            if owner:
                require_own(self.connection, study, owner)
            if command:
                self._record(command)
        except BaseException:
            self.connection.close()
            raise
        Run.current = self

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        if error is None:
            self.finish("succeeded")
        else:
            self.finish("failed" if isinstance(error, Exception) else "interrupted", str(error))

    def note_inputs(self, study_file: Path | None = None) -> None:
        """Record the stored load as this run's. Without a file, it is that of the last load."""
        self.connection.execute(
            "update runs set settings = study.settings, inputs = study.inputs, study_file = "
            "coalesce(%s, (select study_file from runs where study_file is not null "
            "order by run_id desc limit 1)) from study where run_id = %s",
            [study_file and str(study_file.absolute()), self.id],
        )

    def finish(self, status: str, error: str | None = None) -> None:
        Run.current = None
        # If the server has gone, the next run marks this one as interrupted.
        with self.connection, suppress(psycopg.OperationalError):
            self.connection.execute(
                "update runs set status = %s, error = %s, finished_at = now() where run_id = %s",
                [status, error or None, self.id],
            )

    def _lock(self) -> None:
        key = f"ecumene:{self.schemas.results}"
        if not scalar(self.connection, "select pg_try_advisory_lock(hashtextextended(%s, 0))", key):
            say(f"Waiting for another run of {self.schemas.results} to end")
            self.connection.execute("select pg_advisory_lock(hashtextextended(%s, 0))", [key])

    def _record(self, command: str) -> None:
        versions = {
            "ecumene": __version__,
            "python": python_version(),
            "postgresql": self.connection.info.parameter_status("server_version"),
            "postgis": scalar(self.connection, "select postgis_lib_version()"),
        }
        for library in LIBRARIES:
            with suppress(PackageNotFoundError):
                versions[library] = version(library)
        self.connection.execute("update runs set status = 'interrupted' where status = 'running'")
        self.id = scalar(
            self.connection,
            "insert into runs (command, versions) values (%s, %s) returning run_id",
            command,
            Jsonb(versions),
        )
