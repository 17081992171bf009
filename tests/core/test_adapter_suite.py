"""dbt's basic suite for adapters: users' own models build as they do under dbt-postgres."""

import pytest
from dbt.tests.adapter.basic import (
    test_adapter_methods,
    test_base,
    test_docs_generate,
    test_empty,
    test_ephemeral,
    test_generic_tests,
    test_incremental,
    test_singular_tests,
    test_singular_tests_ephemeral,
    test_snapshot_check_cols,
    test_snapshot_timestamp,
)
from dbt.tests.fixtures.project import *  # noqa: F403
from psycopg.conninfo import conninfo_to_dict


@pytest.fixture(scope="class")
def dbt_profile_target(database):
    login = conninfo_to_dict(database.url())
    return login | {"type": "ecumene", "port": int(login["port"]), "threads": 2}


class TestMaterializations(test_base.BaseSimpleMaterializations): ...


class TestAdapterMethods(test_adapter_methods.BaseAdapterMethod): ...


class TestDocs(test_docs_generate.BaseDocsGenerate): ...


class TestEmpty(test_empty.BaseEmpty): ...


class TestEphemeral(test_ephemeral.BaseEphemeral): ...


class TestGenericTests(test_generic_tests.BaseGenericTests): ...


class TestIncremental(test_incremental.BaseIncremental): ...


class TestSingularTests(test_singular_tests.BaseSingularTests): ...


class TestEphemeralSingularTests(test_singular_tests_ephemeral.BaseSingularTestsEphemeral): ...


class TestSnapshotByColumns(test_snapshot_check_cols.BaseSnapshotCheckCols): ...


class TestSnapshotByTimestamp(test_snapshot_timestamp.BaseSnapshotTimestamp): ...
