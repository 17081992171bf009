"""The embedded PostGIS: installed from conda-forge on first use, and served on loopback only."""

import asyncio
import json
import os
import platform
import secrets
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
from filelock import FileLock
from psycopg import pq, sql

from ecumene.common.executor import cores
from ecumene.common.home import home, is_root
from ecumene.common.problems import EcumeneError, InputError
from ecumene.common.progress import announce

# A data folder opens only with the major versions that made it.
PACKAGES = ["postgresql 18.*", "postgis 3.6.*"]
PLATFORMS = [("Linux", "x86_64"), ("Darwin", "x86_64"), ("Darwin", "arm64")]
DATABASE = "ecumene"
ADMIN, OWNER, READER = "postgres", "ecumene", "ecumene_reader"

SETTINGS = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_preload_libraries = 'postgis-3, postgis_raster-3'
shared_buffers = 512MB
max_wal_size = 4GB
wal_level = minimal
max_wal_senders = 0
max_locks_per_transaction = 256
default_toast_compression = lz4
jit = off
log_min_error_statement = panic
"""


READER_CONNECTIONS = 40  # of the server's 100, so that readers cannot keep a run out
# With these a reader could fill the disk, or hold a study's lock.
OWNER_ONLY = r"pg_(try_)?advisory_(xact_)?lock.*|lo_(creat|create|from_bytea)"


class Embedded:
    """The server in ECUMENE_HOME. As root, its programs run as `nobody`."""

    def __init__(self) -> None:
        self.home = home()
        self.programs = self.home / "postgis"
        self.server = self.home / "server"
        self.data = self.server / "data"
        self.log = self.server / "postgres.log"
        self._pid_file = self.data / "postmaster.pid"
        self._passwords = self.home / "passwords.json"
        self._account = None
        if is_root():
            import pwd  # which Windows lacks

            self._account = pwd.getpwnam("nobody")

    def port(self) -> int | None:
        """The port of the running server, or None."""
        port, answer = self._ping()
        return None if answer == pq.Ping.NO_RESPONSE else port

    def start(self) -> None:
        """Install, initialise and start the server, as far as each is still needed."""
        system = platform.system(), platform.machine()
        if system not in PLATFORMS:
            raise EcumeneError(
                f"conda-forge has no PostGIS for {' on '.join(system)}, so there is no embedded "
                "database here. Set ECUMENE_DATABASE_URL to a PostGIS of your own."
            )
        try:
            if not self.home.exists():
                self.home.mkdir(parents=True)
                self.home.chmod(0o755)
            with FileLock(self.home / "lock"):
                while (answer := self._ping()[1]) == pq.Ping.REJECT:
                    time.sleep(0.2)  # it is starting, stopping or recovering
                if answer == pq.Ping.NO_RESPONSE:
                    self._check_reachable()
                    self._install()
                    self._initialise()
                    self._launch()
                self._create_database()
        except PermissionError as error:
            raise InputError(
                f"cannot write to {error.filename}. Set ECUMENE_HOME to a folder of your own."
            ) from None

    def stop(self) -> None:
        if self.port() is not None:
            self._run("pg_ctl", "stop", "--mode=fast")

    def url(self, user: str = OWNER, database: str = DATABASE) -> str:
        password = json.loads(self._passwords.read_text())[user]
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port()}/{database}"

    def _ping(self) -> tuple[int | None, int]:
        """The port in the server's lock file, and the answer there. A crash leaves that file."""
        try:
            pid, _, _, port, *_ = self._pid_file.read_text().splitlines()
            os.kill(int(pid), 0)
        except (OSError, ValueError):
            return None, pq.Ping.NO_RESPONSE
        address = f"host=127.0.0.1 port={port} user={OWNER} connect_timeout=60"
        return int(port), pq.PGconn.ping(address.encode())

    def _is_zombie(self) -> bool:
        """Whether the server was killed, and a container's first process has not cleared it."""
        try:
            pid = self._pid_file.read_text().split()[0]
            return "State:\tZ" in Path("/proc", pid, "status").read_text()
        except (OSError, IndexError):
            return False

    def _check_reachable(self) -> None:
        if self._account and self._as_server(["test", "-x", str(self.home)]).returncode:
            raise InputError(
                f"PostgreSQL does not run as root, and the user `nobody` cannot enter {self.home}. "
                "Set ECUMENE_HOME to a folder whose parents all users may enter, such as "
                "/var/lib/ecumene."
            )

    def _install(self) -> None:
        done = self.programs / "installed"
        if done.exists():
            return
        from rattler import VirtualPackage, install, solve

        async def fetch() -> None:
            found = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
            await install(found, self.programs, show_progress=False)

        announce(f"Installing PostGIS in {self.home} (once)")
        umask = os.umask(0o022)  # the server's account must be able to read its programs
        try:
            with ThreadPoolExecutor(
                1
            ) as thread:  # a notebook's own thread already runs an event loop
                thread.submit(asyncio.run, fetch()).result()
        except Exception as error:  # rattler's errors share no base class
            raise EcumeneError(
                f"could not install PostGIS from conda-forge: {error}\n"
                "Check the network, or set ECUMENE_DATABASE_URL to a PostGIS of your own."
            ) from None
        finally:
            os.umask(umask)
        done.touch()

    def _initialise(self) -> None:
        if self.data.exists():
            return
        passwords = {user: secrets.token_hex(24) for user in (ADMIN, OWNER, READER)}
        self._passwords.touch(mode=0o600)
        self._passwords.write_text(json.dumps(passwords))
        self.server.mkdir(mode=0o700, exist_ok=True)
        fresh, password_file = self.server / "initialising", self.server / "password"
        shutil.rmtree(fresh, ignore_errors=True)
        password_file.write_text(passwords[ADMIN])
        self._hand_over(self.server, password_file)
        self._run(
            "initdb",
            f"--pgdata={fresh}",
            f"--username={ADMIN}",
            f"--pwfile={password_file}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
        )
        password_file.unlink()
        with (fresh / "postgresql.conf").open("a") as settings:
            settings.write(SETTINGS)
        fresh.rename(self.data)

    def _launch(self) -> None:
        if self._is_zombie():
            self._pid_file.unlink()  # or PostgreSQL would take it for a running server
        # Keep the last port while it is free, so that saved connections in QGIS go on working.
        last = self.home / "port"
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", int(last.read_text())))
            except (OSError, ValueError):
                probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        last.write_text(str(port))
        # A worker waits while its leader is busy with a tile, so the leader only stores theirs.
        # A query gets workers only as it starts, so those beside it must leave it some.
        workers = min(cores(), 32)
        options = (
            f"-p {port} -c max_worker_processes={4 * workers + 8} "
            f"-c max_parallel_workers={4 * workers} -c max_parallel_workers_per_gather={workers} "
            "-c parallel_leader_participation=off"
        )
        self._run("pg_ctl", "start", "--timeout=600", f"--log={self.log}", "-o", options)

    def _create_database(self) -> None:
        done = self.data / "ecumene.ready.2"  # the number rises when the steps below change
        if done.exists():
            return
        passwords = json.loads(self._passwords.read_text())
        with psycopg.connect(self.url(ADMIN, "postgres"), autocommit=True) as admin:
            for statement in (
                *(
                    sql.SQL("create role {} login password {}").format(
                        sql.Identifier(user), passwords[user]
                    )
                    for user in (OWNER, READER)
                ),
                sql.SQL(f"create database {DATABASE} owner {OWNER}").format(),
            ):
                try:
                    admin.execute(statement)
                except (psycopg.errors.DuplicateObject, psycopg.errors.DuplicateDatabase):
                    continue  # an interrupted first start got this far
            admin.execute(f"alter role {READER} set default_transaction_read_only = on")
            admin.execute(f"alter role {READER} connection limit {READER_CONNECTIONS}")
            admin.execute(f"revoke temporary on database {DATABASE} from public")
            admin.execute("revoke all on database postgres, template1 from public")
        with psycopg.connect(self.url(ADMIN)) as admin:
            admin.execute("create extension if not exists postgis_raster cascade")
            query = (
                "select string_agg(oid::regprocedure::text, ', ') from pg_proc where proname ~ %s"
            )
            [(functions,)] = admin.execute(query, [f"^({OWNER_ONLY})$"])
            admin.execute(f"revoke execute on function {functions} from public")
            admin.execute(f"grant execute on function {functions} to {OWNER}")
        done.touch()

    def _hand_over(self, *paths: Path) -> None:
        if self._account:
            for path in paths:
                os.chown(path, self._account.pw_uid, self._account.pw_gid)

    def _as_server(self, command: list[str]) -> subprocess.CompletedProcess[str]:
        account = self._account
        return subprocess.run(
            command,
            env={
                "PATH": f"{self.programs / 'bin'}:{os.defpath}",
                "PGDATA": str(self.data),
                "PROJ_DATA": str(self.programs / "share/proj"),
                "PROJ_NETWORK": "OFF",
                "GDAL_DATA": str(self.programs / "share/gdal"),
                # Else glibc hands each tile's memory back to the system, and must map it again.
                "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
                "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
            },
            cwd="/",
            user=account and account.pw_uid,
            group=account and account.pw_gid,
            extra_groups=[] if account else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
        )

    def _run(self, program: str, *arguments: str) -> None:
        done = self._as_server([str(self.programs / "bin" / program), *arguments])
        if done.returncode:
            raise EcumeneError(f"{program} failed: {done.stderr.strip()}\nSee {self.log}")
