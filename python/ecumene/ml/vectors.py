"""Two operations on a block of numbers and a mask of its bits, for Numba code.

Numba does not vectorise a loop that packs or unpacks bits. These are written in LLVM's portable
vectors, which it fits to any processor. Both take a contiguous array, and check no bounds.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types

BLOCK = 32  # numbers, one for each bit of a mask

# Callers leave out an intrinsic's first parameter, which Numba's type hints do not know.
intrinsic: Any = extending.intrinsic


@intrinsic
def above(_typing: Any, numbers: Any, start: Any, threshold: Any) -> Any:
    """The mask of the float32 numbers from the flat position `start` that exceed `threshold`."""

    def code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        place, limits = _operands(context, builder, numbers, *arguments)
        exceeds = builder.fcmp_ordered(">", builder.load(place, align=4), limits)
        return builder.bitcast(exceeds, ir.IntType(BLOCK))

    return types.uint32(numbers, types.intp, types.float32), code


@intrinsic
def add_where(_typing: Any, totals: Any, start: Any, mask: Any, value: Any) -> Any:
    """Add `value` to those of the float64 totals from `start` whose bit is set in `mask`."""

    def code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, first, bits, number = arguments
        place, steps = _operands(context, builder, totals, array, first, number)
        chosen = builder.bitcast(bits, ir.VectorType(ir.IntType(1), BLOCK))
        # Adding zeros spares a masked store, which is slow on AMD's processors.
        steps = builder.select(chosen, steps, steps.type(None))
        builder.store(builder.fadd(builder.load(place, align=8), steps), place, align=8)

    return types.void(totals, types.intp, types.uint32, types.float64), code


def _operands(context: Any, builder: Any, kind: Any, array: Any, start: Any, number: Any) -> Any:
    """A pointer to the block at `start`, and a block that repeats `number`."""
    vector = ir.VectorType(number.type, BLOCK)
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    single = builder.insert_element(vector(ir.Undefined), number, ir.IntType(32)(0))
    repeated = builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), BLOCK)(None))
    return builder.bitcast(first, vector.as_pointer()), repeated
