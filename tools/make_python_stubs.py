#!/usr/bin/env python3
"""Prints client/python/randd/_typed.pyi: the overloads by which arguments decide a result's type.

They follow from the signature of each public method that returns Any. Type checkers see the stub's
classes, which extend the package's own, in their place.
"""

import ast
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "client/python/randd"
FILE = PACKAGE / "_typed.pyi"

HEAD = """\
# Written by tools/make_python_stubs.py. Only type checkers read it.
# mypy: disable-error-code="misc, overload-overlap, override"
# ruff: noqa: E501
# fmt: off

from collections.abc import Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _numpy_generator, _rng
from ._arguments import Size
from ._bit_generator import BitGenerator
from ._client import Server
from ._destination import SupportsCudaArray, SupportsDLPack
from ._device import DeviceArray
from ._dtypes import DType
from ._layout import Box, Streams
from ._seeds import Seed

class _SupportsArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...

_Integer: TypeAlias = int | np.integer[Any]
_Number: TypeAlias = float | np.floating[Any] | np.integer[Any] | np.bool_
_Item: TypeAlias = _Number | _SupportsArray | SupportsDLPack | SupportsCudaArray
# A recursive alias would take a str.
_Numbers: TypeAlias = _Item | Sequence[_Item | Sequence[_Item | Sequence[_Item | list[Any]]]]
_Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Cpu: TypeAlias = Literal["cpu"] | None
_Cuda: TypeAlias = Literal[
    "cuda", "cuda:0", "cuda:1", "cuda:2", "cuda:3", "cuda:4", "cuda:5", "cuda:6", "cuda:7"
]

_T = TypeVar("_T")
_Element = TypeVar("_Element", bound=np.generic)
_Out = TypeVar("_Out", bound=NDArray[Any] | SupportsDLPack | SupportsCudaArray)
_AnyGenerator = TypeVar("_AnyGenerator", bound=np.random.Generator)
"""

ELEMENTS = {"f64": "np.float64", "i64": "np.int64", "u32": "np.uint32"}
NUMPY_DTYPE = "type[_Element] | np.dtype[_Element]"
RESPELT = {"ArrayLike": "_Numbers", "ArrayLike | None": "_Numbers | None", "int": "SupportsIndex"}
ON_HOST = {"out": "None", "device": "_Cpu"}
ONE_VALUE = dict.fromkeys(["size", "streams", "box", "dims"], "None")


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    has_default: bool = True
    is_keyword: bool = True

    def __str__(self) -> str:
        return f"{self.name}: {self.type}{' = ...' if self.has_default else ''}"


@functools.cache
def definitions() -> list[ast.stmt]:
    """They are read late, since update_from_catalogue.py first adds methods."""
    paths = sorted(PACKAGE.glob("*.py"))
    return [node for path in paths for node in ast.parse(path.read_text()).body]


def with_bases(name: str) -> Iterator[ast.ClassDef]:
    """The package's class of this name, after those that it extends."""
    for node in definitions():
        if isinstance(node, ast.ClassDef) and node.name == name:
            for base in node.bases:
                yield from with_bases(ast.unparse(base))
            yield node


def functions_in(body: list[ast.stmt]) -> list[ast.FunctionDef]:
    return [node for node in body if isinstance(node, ast.FunctionDef)]


def fields_of(typed_dict: str) -> Iterator[Parameter]:
    for field in (field for node in with_bases(typed_dict) for field in node.body):
        if isinstance(field, ast.AnnAssign):
            yield Parameter(ast.unparse(field.target), ast.unparse(field.annotation))


def parameters_of(function: ast.FunctionDef) -> Iterator[Parameter]:
    def of(argument: ast.arg, has_default: bool, is_keyword: bool) -> Parameter:
        assert argument.annotation
        written = ast.unparse(argument.annotation)
        return Parameter(argument.arg, RESPELT.get(written, written), has_default, is_keyword)

    signature = function.args
    for index, argument in enumerate(signature.args, -len(signature.args)):
        if argument.arg != "self":
            yield of(argument, -index <= len(signature.defaults), False)
    for argument, default in zip(signature.kwonlyargs, signature.kw_defaults):
        yield of(argument, default is not None, True)
    if signature.kwarg and isinstance(unpacked := signature.kwarg.annotation, ast.Subscript):
        yield from sorted(fields_of(ast.unparse(unpacked.slice)), key=str)
    elif signature.kwarg:
        yield replace(of(signature.kwarg, False, True), name=f"**{signature.kwarg.arg}")


def callable_forms(parameters: list[Parameter]) -> Iterator[list[Parameter]]:
    """One that is required, after one with a default, is given by keyword or after all those."""
    positional = [each for each in parameters if not each.is_keyword]
    first = next((at for at, each in enumerate(positional) if each.has_default), len(positional))
    late = [at for at, each in enumerate(positional) if at > first and not each.has_default]
    if not late:
        yield parameters
        return
    before, after = parameters[: late[0]], parameters[late[0] :]
    yield before + [replace(each, is_keyword=True) for each in after]
    yield from callable_forms([replace(each, has_default=False) for each in before] + after)


class Overloads:
    """A checker takes the first that fits.

    Where several fit and an argument's type holds Any, as an NDArray's does, mypy gives Any unless
    they agree on that parameter's type. So none is a catch-all with wider parameters.
    """

    def __init__(self, function: ast.FunctionDef) -> None:
        self.function, self.parameters = function, list(parameters_of(function))
        self.lines: list[str] = []

    def add(self, result: str, where: Mapping[str, str] = ON_HOST, /, **given: str) -> None:
        """where narrows the types of parameters. So does given, and makes them required too."""
        narrowed = [
            replace(
                each,
                type={**where, **given}.get(each.name, each.type),
                has_default=each.has_default and each.name not in given,
            )
            for each in self.parameters
        ]
        for form in callable_forms(narrowed):
            words = ["self"] * (self.function.args.args[0].arg == "self")
            words += [str(each) for each in form if not each.is_keyword]
            keywords = [str(each) for each in form if each.is_keyword]
            words += ["*", *keywords] if keywords else []
            line = f"def {self.function.name}({', '.join(words)}) -> {result}: ..."
            self.lines += ["@overload", line]

    def add_destinations(self) -> None:
        self.add("_Out", {"device": "_Cpu"}, out="_Out")
        self.add("DeviceArray", {"out": "None"}, device="_Cuda")

    def add_unknown_device(self) -> None:
        self.add("Any", {"out": "None"}, device="object")

    def add_integer_box(self) -> None:
        """It gives a number if it has as many integers as size has."""
        self.add("Any", box="_Integer | tuple[_Integer, ...]")

    def add_arrays(self, element: str, **given: str) -> None:
        self.add(f"NDArray[{element}]", {**ON_HOST, "dtype": "None"}, **given)
        if element == "np.float64":
            spellings = 'type[np.float32] | Literal["float32", "f32"]'
            self.add("NDArray[np.float32]", dtype=spellings, **given)
        elif element == "np.int64":
            self.add("NDArray[np.bool_]", dtype='type[bool] | Literal["bool"]', **given)
        self.add("NDArray[_Element]", dtype=NUMPY_DTYPE, **given)
        self.add("NDArray[Any]", dtype="DType", **given)


def default_element(method: ast.FunctionDef) -> str:
    """The body names its default dtype."""
    named = {node.value for node in ast.walk(method) if isinstance(node, ast.Constant)}
    (dtype,) = named & ELEMENTS.keys()
    return ELEMENTS[str(dtype)]


def of_scalars(method: Overloads, gives_numpy_scalars: bool = False) -> None:
    element = default_element(method.function)
    # A single category still comes from an array of weights.
    numbers = [
        each
        for each in method.parameters
        if each.type.startswith("_Numbers") and each.name != "weights"
    ]
    one = ON_HOST | ONE_VALUE | {p.name: p.type.replace("_Numbers", "_Number") for p in numbers}
    method.add_destinations()
    if gives_numpy_scalars:
        method.add(element, one | {"dtype": "None"})
        method.add("_Element", one, dtype=NUMPY_DTYPE)
        method.add("Any", one, dtype="DType")
    else:
        method.add("float" if element == "np.float64" else "int", one)
    # A parameter on a GPU gives an array of its own library.
    for each in numbers:
        method.add("Any", **{each.name: "SupportsCudaArray"})
    method.add_integer_box()
    method.add_arrays(element)
    method.add_unknown_device()


def of_vectors(method: Overloads) -> None:
    method.add_destinations()
    method.add_arrays(default_element(method.function))
    method.add_unknown_device()


def of_permutation(method: Overloads) -> None:
    method.add_destinations()
    method.add_integer_box()
    method.add_arrays("np.int64", x="_Integer")
    method.add("NDArray[_Element]", x="NDArray[_Element]")
    method.add("NDArray[Any]", x="Sequence[Any]")
    method.add("NDArray[Any]", x="ArrayLike")
    method.add_unknown_device()


def of_choice(method: Overloads) -> None:
    one = {"size": "None"}
    method.add("int", one, a="_Integer")
    method.add("NDArray[np.int64]", a="_Integer", size="_Shape")
    method.add("NDArray[Any]", one, a="Sequence[list[Any] | tuple[Any, ...] | NDArray[Any]]")
    method.add("_T", one, a="Sequence[_T]")
    method.add("Any", one, a="_SupportsArray")
    method.add("NDArray[_Element]", a="NDArray[_Element]", size="_Shape")
    method.add("NDArray[Any]", a="Sequence[Any] | _SupportsArray", size="_Shape")


def of_draw(method: Overloads) -> None:
    method.add_destinations()
    method.add_integer_box()
    method.add("NDArray[_Element]", size="_Shape", dtype=NUMPY_DTYPE)
    method.add("NDArray[Any]", size="_Shape")
    method.add("Any", {"out": "None"})


def of_replay(function: Overloads) -> None:
    function.add_destinations()
    function.add("NDArray[Any]")
    function.add_unknown_device()


SPECIAL = {"permutation": of_permutation, "choice": of_choice, "draw": of_draw}


def untyped_methods() -> Iterator[tuple[str, ast.FunctionDef]]:
    """Each with the name of the class that has it."""
    for owner in with_bases("Generator"):
        for method in functions_in(owner.body):
            returns_any = isinstance(method.returns, ast.Name) and method.returns.id == "Any"
            if returns_any and not method.name.startswith("_"):
                yield owner.name, method


def functions_named(name: str) -> list[ast.FunctionDef]:
    return [function for function in functions_in(definitions()) if function.name == name]


def stub() -> str:
    methods = {}
    for owner, function in untyped_methods():
        methods[function.name] = method = Overloads(function)
        SPECIAL.get(function.name, of_vectors if owner == "Joint" else of_scalars)(method)
    integers = Overloads(methods["integers"].function)
    of_scalars(integers, gives_numpy_scalars=True)
    replay = Overloads(*functions_named("replay"))
    of_replay(replay)

    lines = [HEAD, "class Generator(_rng.Generator):"]
    for name in sorted(methods):
        lines += [*(f"    {line}" for line in methods[name].lines), ""]
    lines += ["class NumPyGenerator(Generator, _numpy_generator.NumPyGenerator):"]
    lines += [*(f"    {line}" for line in integers.lines), "", *replay.lines, ""]
    # These are written out in the package, and here name the classes above.
    for function in functions_named("default_rng")[:-1]:
        lines.append(ast.unparse(function).replace(":\n    ...", ": ..."))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(stub(), end="")
