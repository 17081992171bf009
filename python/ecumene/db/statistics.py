"""What the planner knows of Ecumene's tables."""

from ecumene.db.connect import Connection

WITHOUT_ARRAYS = """
select format('alter table %%s alter %%I set statistics 0', attrelid::regclass, attname)
from pg_attribute join pg_type on atttypid = pg_type.oid
where attrelid = any(%s::regclass[]) and typcategory = 'A' and coalesce(attstattarget, -1) <> 0
"""


def analyze(connection: Connection, *tables: str) -> None:
    """Gather statistics of all columns but arrays, which autovacuum then leaves out too.

    No query searches an array, and counting the elements of runs takes longer than making them.
    """
    changes = [x for (x,) in connection.execute(WITHOUT_ARRAYS, [[*tables]])]
    connection.execute("; ".join([*changes, f"analyze {', '.join(tables)}"]))
