"""A study's name belongs to the file that last ran under it, for as long as that file has it."""

from pathlib import Path

from ecumene.common.problems import InputError
from ecumene.db.connect import Connection, scalar
from ecumene.study.syntax import parse

# Through JSON, because runs of format 1 have no such column.
OWNER = """
select file from runs, jsonb_extract_path_text(to_jsonb(runs), 'study_file') as file
where file is not null order by %s and published_at is not null desc, run_id desc limit 1
"""


def other_owner(
    connection: Connection, name: str, path: Path, published: bool = False
) -> Path | None:
    """Another file that holds the name: that of the last load, or of the published results."""
    owner = Path(scalar(connection, OWNER, published) or path)
    if not owner.is_file() or owner.samefile(path):
        return None
    try:
        settings = parse(owner)
    except InputError:  # being edited, most likely
        return owner
    return owner if isinstance(settings, dict) and settings.get("name") == name else None


def require_own(connection: Connection, name: str, path: Path, published: bool = False) -> None:
    if owner := other_owner(connection, name, path, published):
        raise InputError(
            f"the study `{name}` in this database came from another file, {owner}. Give {path} a "
            "`name` of its own or, to put it in the other's place, use `ecumene run --replace`."
        )
