"""dbt's `type: ecumene`: the Postgres adapter, with Python models and atomic publishing."""

from dbt.adapters.base import AdapterPlugin
from dbt.adapters.ecumene.connections import EcumeneCredentials
from dbt.adapters.ecumene.impl import EcumeneAdapter
from dbt.include import ecumene

from ecumene.common.environment import collect_garbage_rarely

collect_garbage_rarely()

Plugin = AdapterPlugin(
    adapter=EcumeneAdapter,  # type: ignore[arg-type]
    credentials=EcumeneCredentials,
    include_path=ecumene.PACKAGE_PATH,
    dependencies=["postgres"],
)
