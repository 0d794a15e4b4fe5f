"""The functions that the catalogue and the rule for their names say that the header has."""

import functools
import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from support.catalogue import portable_entries, wide_dtypes

C_TYPES = {"f64": "double", "f32": "float", "i64": "int64_t", "i32": "int32_t"}
C_TYPES |= {"u64": "uint64_t", "u32": "uint32_t"}
IN_NAMES = ("method", "closed")
# The calls that follow no rule, with their statements.
OTHERS = {
    "seek": "randd_rng_set_origin(x->rng, x->a[0].bits);",
    "failed": "PUT(uint64_t, randd_rng_failed(x->rng)); randd_rng_clear_failure(x->rng);",
    **{
        name: f"PUT(uint64_t, randd_{name}_at(x->seed, x->stream, x->index, x->a[0].bits));"
        for name in ("permutation", "permutation_inverse")
    },
}

# A caller's own arithmetic around a call, which a compiler would like to fuse with the sampler's.
# Literal parameters let it fold the sampler's too. a and b are any reals from 1 to 2.
EXPRESSIONS = [
    "exponential(a * b) + a",
    "exponential_f32(a * b) + (float)a",
    "gamma(a * b, b) - a",
    "gamma(2.5, 1.0) + a",
    "chi_square(a * b) + a",
    "beta(a * b, 1.0) + a",
    "lognormal(0.0, 1.0) + a",
    "lognormal_f32(0.0, 1.0) + (float)a",
    "normal(a * b, 1.0) + a",
    "normal_polar(a, 1.0) + a",
    "normal_polar_f32(a, 1.0) + (float)a",
    "normal_inverse(a, 1.0) + a",
    "rayleigh(a * b) + a",
    "student_t(a * b) + a",
    "triangular(0.0, a * b, 4.0) + a",
    "truncated_normal(0.0, 2.0, a * b, 5.0) + a",
    "uniform(a * b, 5.0) + a",
    "wald(1.0, a * b) + a",
    "weibull(2.0, a * b) + a",
]


@dataclass(frozen=True)
class Function:
    name: str  # between randd_rng_ and any suffix of its dtype
    entry: Any
    dtype: str
    at: bool

    def given(self) -> list[Any]:
        plain_sphere = self.name == "sphere"
        return [] if plain_sphere else [x for x in self.entry.parameters if x.name not in IN_NAMES]

    def member(self, parameter: Any) -> str:
        if parameter.type == "real":
            return "real"
        return "bits" if self.dtype[0] == "u" else "integer"

    def statement(self) -> str:
        name = self.name + ("" if self.dtype == self.entry.dtypes[0] else f"_{self.dtype}")
        call = (
            f"randd_{name}_at(x->seed, x->stream, x->index"
            if self.at
            else f"randd_rng_{name}(x->rng"
        )
        for index, parameter in enumerate(self.given()):
            if parameter.type == "array":
                call += ", x->arrays + x->a[0].bits, x->a[1].bits"
            else:
                call += f", x->a[{index}].{self.member(parameter)}"
        c_type = C_TYPES[self.dtype]
        if not self.entry.is_vector:
            return f"PUT({c_type}, {call}));"
        dims = "x->a[0].bits" if self.given() else "3"
        return f"{call}, ({c_type} *)(void *)x->out); x->out += {dims} * sizeof({c_type});"

    def arguments(self, parameters: Mapping[str, Any], arrays: list[float]) -> list[int] | None:
        """The bits of each, or None if C's types cannot hold them. An array is added to arrays."""
        found = []
        for parameter in self.given():
            value = parameters.get(parameter.name, parameter.default_value)
            member = self.member(parameter)
            if parameter.type == "array":
                found += [len(arrays), len(value)]
                arrays.extend(value)
            elif member == "real":
                found += struct.unpack("Q", struct.pack("d", float(value)))
            elif (whole := as_integer(value, signed=member == "integer")) is None:
                return None
            else:
                found.append(whole % 2**64)
        return found + [0] * (4 - len(found))


def as_integer(value: Any, signed: bool) -> int | None:
    if isinstance(value, float) and not value.is_integer():
        return None
    return int(value) if 0 <= int(value) + signed * 2**63 < 2**64 else None


def name_for(entry: str, parameters: Mapping[str, Any]) -> str:
    """Of the function for a request."""
    name = entry.replace("-", "_")
    if parameters.get("method", "box-muller") != "box-muller":
        return f"{name}_{parameters['method']}"
    if parameters.get("closed"):
        return f"{name}_closed"
    return "sphere_dims" if entry == "sphere" and parameters.get("dims", 3) != 3 else name


def served_entries() -> dict[str, Any]:
    """Those that have both forms."""
    entries = ((name, x) for name, x in portable_entries().items() if name != "permutation")
    return {name: entry for name, entry in entries if not entry.is_vector or name == "sphere"}


def choices(entry: Any) -> Iterator[dict[str, Any]]:
    yield {}
    for parameter in entry.parameters:
        if parameter.name == "method":
            yield from ({"method": word} for word in parameter.range.split(", ")[1:])
        elif parameter.name in ("closed", "dims"):
            yield {parameter.name: 1}


@functools.cache
def all_functions() -> dict[tuple[str, str, bool], tuple[int, Function]]:
    """Each with its number, by its name, dtype and form."""
    found = [
        Function(name_for(entry.name, choice), entry, dtype, at)
        for entry in served_entries().values()
        for choice in choices(entry)
        for dtype in wide_dtypes(entry)
        for at in (False, True)
    ]
    return {(each.name, each.dtype, each.at): (n, each) for n, each in enumerate(found)}


def own_number(name: str) -> int:
    """Of one of OTHERS or EXPRESSIONS."""
    return len(all_functions()) + [*OTHERS, *EXPRESSIONS].index(name)


def dispatcher() -> str:
    bodies = [function.statement() for _, function in all_functions().values()]
    bodies += OTHERS.values()
    for expression in EXPRESSIONS:
        call = "randd_rng_" + expression.replace("(", "(x->rng, ", 1)
        c_type = "float" if "f32" in call else "double"
        call = re.sub(r"\b[ab]\b", lambda name: f"x->a[{'ab'.index(name[0])}].real", call)
        bodies.append(f"PUT({c_type}, {call});")
    text = "".join(
        f"LOCAL void call_{n}(context *x) {{ {body} }}\n" for n, body in enumerate(bodies)
    )
    cases = "".join(f"    case {n}: call_{n}(x); break;\n" for n in range(len(bodies)))
    head = "LOCAL void call_function(uint64_t function, context *x)"
    return f"{text}{head}\n{{\n    switch (function) {{\n{cases}    default: break;\n    }}\n}}\n"
