"""How Numba compiles the `primitives`. Importing this registers them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from rltui import primitives


def _define(function: Any, count: int, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    extending.type_callable(function)(lambda context: typer)
    extending.lower_builtin(function, *[types.Any] * count)(emit)


def _cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], signature.return_type)


def _expect(usual: bool, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bit = ir.IntType(1)
    hint = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
    return builder.call(hint, [_cast(context, builder, signature, arguments), bit(usual)])


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    address = builder.bitcast(builder.gep(data, [index]), pointer)
    builder.call(hint, [address, word(0), word(3), word(1)])  # To read, and keep, as data.
    return context.get_dummy_value()


def _type_of_call(owner: Any, name: Any, arguments: Any, like: Any) -> Any:
    return types.unliteral(like) if isinstance(name, types.StringLiteral) else None


def _interned(python: Any, builder: Any, text: str) -> Any:
    """A Python string that is made once. Numba's own way would make and hash it at every call."""
    module = builder.module
    kept = cgutils.add_global_variable(module, python.pyobj, f"name_{text}")
    kept.linkage, kept.initializer = "internal", python.get_null_object()
    with builder.if_then(cgutils.is_null(builder, builder.load(kept)), likely=False):
        kind = ir.FunctionType(python.pyobj, [python.cstring])
        intern = cgutils.get_or_insert_function(module, kind, "PyUnicode_InternFromString")
        letters = python.context.insert_const_string(module, text)
        builder.store(builder.call(intern, [letters]), kept)
    return builder.load(kept)


def _call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    python, (_, name, kinds, _) = context.get_python_api(builder), signature.args
    values = cgutils.unpack_tuple(builder, arguments[2])
    boxed = list(map(python.from_native_value, kinds, values))
    method = _interned(python, builder, name.literal_value)
    kind = ir.FunctionType(python.pyobj, [python.pyobj] * 2, var_arg=True)
    call = cgutils.get_or_insert_function(builder.module, kind, "PyObject_CallMethodObjArgs")
    answer = builder.call(call, [arguments[0], method, *boxed, python.get_null_object()])
    for each in boxed:
        python.decref(each)
    with builder.if_then(cgutils.is_null(builder, answer), likely=False):
        context.call_conv.return_exc(builder)
    result = python.to_native_value(signature.return_type, answer).value
    python.decref(answer)
    return result


class PythonObjectType(types.Opaque):  # type: ignore[misc]
    """A `PythonObject`, which the kernel's caller keeps alive."""


extending.register_model(PythonObjectType)(extending.models.OpaqueModel)
extending.unbox(PythonObjectType)(lambda kind, pointer, context: extending.NativeValue(pointer))

extending.overload(primitives.dot)(lambda left, right: lambda left, right: np.dot(left, right))
_define(primitives.unsigned, 1, lambda index: types.uint32, _cast)
_define(primitives.signed, 1, lambda number: types.int64, _cast)
_define(primitives.wrapped, 1, lambda number: types.uint64, _cast)
_define(primitives.likely, 1, lambda condition: types.boolean, partial(_expect, True))
_define(primitives.unlikely, 1, lambda condition: types.boolean, partial(_expect, False))
_define(primitives.prefetch, 2, lambda array, index: types.none, _prefetch)
_define(primitives.call_method, 4, _type_of_call, _call)
