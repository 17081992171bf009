"""A fitted model as a safetensors file: arrays and JSON, so that loading it runs no code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array


def pack(arrays: Mapping[str, Array], about: Any) -> bytes:
    """`about` is anything that JSON can hold."""
    plain = {name: np.require(values, requirements="C") for name, values in arrays.items()}
    # One entry, because safetensors writes several in no fixed order.
    return safetensors.numpy.save(plain, {"ecumene": json.dumps(about)})


def unpack(data: bytes) -> tuple[dict[str, Any], Any]:
    arrays = safetensors.numpy.load(data)
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return arrays, json.loads(header["__metadata__"]["ecumene"])


@contextmanager
def refusing(message: str) -> Iterator[None]:
    """Turn any sign that a file is not the model expected into one input error."""
    try:
        yield
    except (
        safetensors.SafetensorError,
        AttributeError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        raise InputError(message) from None
