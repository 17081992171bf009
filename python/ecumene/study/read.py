"""Reading a study file."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ecumene.errors import InputError, Problems
from ecumene.study.references import reference_problems
from ecumene.study.schema import Study


class _StudyLoader(yaml.SafeLoader):
    """Refuses a repeated key, where YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise InputError(f"line {key.start_mark.line + 1}: `{key.value}` is repeated")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_study(path: Path) -> Study:
    problems = Problems()
    with problems.at(str(path)):
        study = _validated(_parsed(path))
        if found := list(reference_problems(study)):
            raise InputError(*found)
    problems.raise_any()
    return study


def _parsed(path: Path) -> object:
    try:
        return yaml.load(path.read_bytes(), _StudyLoader)
    except OSError as error:
        raise InputError(f"cannot read the study file: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InputError(f"this is not valid YAML: {error}") from None


def _validated(settings: object) -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        raise InputError(*map(_explained, error.errors())) from None


def _explained(error: ErrorDetails) -> str:
    place = ".".join(str(part) for part in error["loc"] if not str(part).startswith(("<", "[")))
    cause = {
        "extra_forbidden": "unknown key. Check its spelling and its indentation.",
        "missing": "this key is required",
        "model_type": "expected `key: value` pairs here",
        "value_error": error["msg"].removeprefix("Value error, "),
    }.get(error["type"], f"{error['msg']}, not {error['input']!r:.60}")
    return f"{place}: {cause}" if place else cause
