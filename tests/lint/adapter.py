"""What sqlfluff's Jinja templater has in place of dbt's adapter."""

from ecumene.common.home import project_files

__all__ = ["project_files"]
