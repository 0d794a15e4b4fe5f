#!/usr/bin/env python3
"""Prints include/randd/sample/functions.h, from the distributions' own descriptions.

C++17 and NVRTC cannot read those, so what a single value needs of them is spelt out there. This
needs a C compiler, and no build.
"""

import json
import math
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
C_TYPES = {"f64": "double", "f32": "float", "i64": "int64_t", "i32": "int32_t"}
C_TYPES |= {"u64": "uint64_t", "u32": "uint32_t"}
REAL, INTEGER, WORD, ARRAY = range(4)

DESCRIBE = r"""
#include "core/dtype.h"
#include <stdio.h>

static void describe(const rd_distribution *d)
{
    printf("{\"agrees\": %d, \"dtypes\": \"", !!d->couplings_agree);
    for (const rd_dtype *dtype = d->dtypes; *dtype; dtype++)
        printf("%s ", rd_dtype_is_narrow(*dtype) ? "" : rd_dtype_name(*dtype));
    printf("\", \"parameters\": [null");
    for (const rd_parameter *p = d->parameters; p->name; p++) {
        printf(", [\"%s\", %d, \"%a %a\", \"%a %a\", %zu, \"", p->name, p->type, p->bounds.min,
               p->bounds.max, p->narrow_bounds.min, p->narrow_bounds.max, p->max_length);
        for (const char *const *word = p->words; *word; word++)
            printf("%s ", *word);
        printf("\"]");
    }
    printf("], \"variants\": [null");
    for (const rd_variant *v = d->variants; v < d->variants + RD_MAX_VARIANTS && v->words; v++)
        printf(", [%u, %u, %u, %u, %d]", v->words, v->elements, v->bytes, v->method, v->box_muller);
    puts("]}");
}
"""


@dataclass
class Parameter:
    name: str
    type: int
    bounds: str
    narrow_bounds: str
    max_length: int
    words: str

    def limits(self, narrow: bool) -> list[float]:
        """Two zeros if it has none."""
        found = [float.fromhex(x) for x in (self.narrow_bounds if narrow else self.bounds).split()]
        return self.limits(False) if narrow and not any(found) else found

    def choices(self) -> list[str]:
        """For a parameter that is in functions' names: what each of its values adds to them."""
        if self.type == WORD:
            return ["", *(f"_{word}" for word in self.words.split()[1:])]
        return ["", f"_{self.name}"] if (self.type, self.limits(False)) == (INTEGER, [0, 1]) else []

    def has_any_bits(self) -> bool:
        return self.type == INTEGER and not any(self.limits(False))


@dataclass
class Variant:
    words: int
    elements: int
    bytes: int
    method: int
    box_muller: int


@dataclass
class Entry:
    number: int
    name: str
    kind: str
    agrees: bool
    dtypes: list[str]
    parameters: list[Parameter]
    variants: list[Variant]


@dataclass
class Family:
    """The functions that differ only in dtype and in form."""

    entry: Entry
    name: str
    choice: int  # the value of the parameter that is in the name, if there is one

    @property
    def given(self) -> list[Parameter]:
        return [each for each in self.entry.parameters if not each.choices()]

    def suffix(self, dtype: str) -> str:
        return "" if dtype == self.entry.dtypes[0] else f"_{dtype}"


def entries() -> Iterator[Entry]:
    listed = (ROOT / "core/catalogue.def").read_text()
    lines = re.findall(r"^RD_DISTRIBUTION\((\w+), (\w+)\)", listed, re.MULTILINE)
    source = "".join(f"#include <randd/sample/distributions/{name}.h>\n" for name, _ in lines)
    calls = "".join(f"describe(&rd_{name}_distribution);" for name, _ in lines)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "describe")
        flags = ["-DRD_DESCRIPTIONS", f"-I{ROOT}", f"-I{ROOT}/include", "-o", str(program), "-lm"]
        source += f"{DESCRIBE} int main(void) {{ {calls} }}"
        subprocess.run(["cc", "-xc", "-", *flags], input=source, text=True, check=True)
        described = subprocess.check_output(program, text=True).splitlines()
    for number, ((name, kind), line) in enumerate(zip(lines, described)):
        found: dict[str, Any] = json.loads(line)
        yield Entry(
            number,
            name,
            kind,
            found["agrees"],
            found["dtypes"].split(),
            [Parameter(*each) for each in found["parameters"][1:]],
            [Variant(*each) for each in found["variants"][1:]],
        )


def families(entry: Entry) -> list[Family]:
    endings = next(filter(None, (each.choices() for each in entry.parameters)), [""])
    return [Family(entry, entry.name + x.replace("-", "_"), n) for n, x in enumerate(endings)]


def by_width(wide: object, narrow: object) -> str:
    return str(wide) if wide == narrow else f"narrow ? {narrow} : {wide}"


def literal(number: float, parameter: Parameter) -> str:
    if parameter.type == INTEGER:
        return str(int(number))
    if math.isinf(number):
        return "RD_INFINITY" if number > 0 else "-RD_INFINITY"
    return repr(number).removesuffix(".0")


def declared(parameter: Parameter, dtype: str) -> str:
    if parameter.type == ARRAY:
        return f"const double *{parameter.name}, size_t length"
    if parameter.has_any_bits() and dtype[0] == "u":
        return f"uint64_t {parameter.name}"
    return f"{'double' if parameter.type == REAL else 'int64_t'} {parameter.name}"


def passed(parameter: Parameter, dtype: str) -> str:
    if parameter.type == ARRAY:
        return f"{parameter.name}, length"
    return f"{'(uint64_t)' * (parameter.has_any_bits() and dtype[0] == 'i')}{parameter.name}"


def giving(family: Family, index: int, parameter: Parameter) -> str:
    start = f"(call, {index}, {parameter.name}"
    if parameter.choices():
        return f"rd_give_bits(call, {index}, {family.choice}, false);"
    if parameter.has_any_bits():
        signed = " || ".join(f"dtype == RD_{x.upper()}" for x in family.entry.dtypes if x[0] == "i")
        return f"rd_give_bits{start}, ({signed}) && {parameter.name} >> 63);"
    assert any(parameter.limits(False)), f"{family.name}: {parameter.name} needs bounds"
    pairs = zip(parameter.limits(False), parameter.limits(True))
    bounds = ", ".join(by_width(*(literal(x, parameter) for x in pair)) for pair in pairs)
    if parameter.type == ARRAY:
        return f"rd_give_array{start}, length, {parameter.max_length}, {bounds});"
    return f"rd_give_{'real' if parameter.type == REAL else 'integer'}{start}, {bounds});"


def function(head: str, parameters: list[str], body: list[str]) -> str:
    def wrapped(line: str, indent: int) -> str:
        # Lines break only after a comma.
        joined = re.sub(r"(?<=[^, ]) ", "\0", line)
        return textwrap.fill(joined, 100, subsequent_indent=" " * indent).replace("\0", " ")

    start = f"RD_INLINE {head}("
    lines = [wrapped(f"    {line}", 8) for line in body]
    return "\n".join([wrapped(f"{start}{', '.join(parameters)})", len(start)), "{", *lines, "}\n"])


def call_maker(family: Family) -> str:
    entry = family.entry
    method = family.choice if any(each.type == WORD for each in entry.parameters) else 0
    shapes = []
    for size in 8, 4:
        served = (x for x in entry.variants if x.method == method and x.bytes in (0, size))
        # A run has one shape, whichever variant its parameters choose.
        (shape,) = {(min(x.words, 4), x.elements, ("false", "true")[x.box_muller]) for x in served}
        shapes.append(shape)
    shape_text = ", ".join(by_width(*pair) for pair in zip(*shapes))
    body = [f"rd_call_begin(call, {entry.number}, {method}, dtype, {shape_text});"]
    body += [giving(family, index, each) for index, each in enumerate(entry.parameters)]
    if any("narrow" in line for line in body):
        test = " || ".join(f"dtype == RD_{x.upper()}" for x in entry.dtypes if x.endswith("32"))
        body.insert(0, f"const bool narrow = {test};")
    parameters = ["rd_call *call", "rd_dtype dtype", *(declared(x, "u64") for x in family.given)]
    return function(f"const rd_call *rd_{family.name}_call", parameters, [*body, "return call;"])


def public_functions(family: Family, dtype: str) -> Iterator[str]:
    name, c_type = family.name + family.suffix(dtype), C_TYPES[dtype]
    arguments = ["&call", f"RD_{dtype.upper()}", *(passed(x, dtype) for x in family.given)]
    call = f"rd_{family.name}_call({', '.join(arguments)})"
    value = {"f64": "{}.real[0]", "f32": "rd_f32_of({}, 0)", "u64": "{}.integer[0]"}
    given = [declared(each, dtype) for each in family.given]
    address = ["uint64_t seed", "uint64_t stream", "uint64_t index"]
    for title, first, made in (
        (f"randd_rng_{name}", ["randd_rng *rng"], f"next(rng, {call}, NULL)"),
        (f"randd_{name}_at", address, f"at(seed, stream, index, {call})"),
    ):
        result = value.get(dtype, f"({c_type}){{}}.integer[0]")
        body = ["rd_call call;", f"return {result.format(f'rd_{family.entry.name}_{made}')};"]
        yield function(f"{c_type} {title}", first + given, body)


def section(entry: Entry) -> Iterator[str]:
    blocks = "".join(str((each.words + 3) // 4) for each in reversed(entry.variants))
    yield (
        f"#include <randd/sample/distributions/{entry.name}.h>\n"
        f"#define RD_NAME rd_{entry.name}\n"
        f"#define RD_CAN_REJECT {int(entry.kind != 'DIRECT')}\n"
        f"#define RD_BLOCKS 0x{blocks}U\n"
        f"#define RD_AGREEMENT {f'rd_{entry.name}_couplings_agree' if entry.agrees else 'NULL'}\n"
        "#include <randd/sample/single.h>\n"
    )
    if entry.kind == "VECTOR":
        yield f"#define RD_{entry.name.upper()}_ENTRY {entry.number}\n"
        return
    for family in families(entry):
        yield call_maker(family)
        for dtype in entry.dtypes:
            yield from public_functions(family, dtype)


def header() -> str:
    served = [x for x in entries() if x.kind in ("DIRECT", "REJECTING") or x.name == "sphere"]
    parts = [
        "/* Written by make_sample_functions.py. <randd/sample.h> says what these do. */\n"
        "#ifndef RD_SAMPLE_FUNCTIONS_H\n#define RD_SAMPLE_FUNCTIONS_H\n/* clang-format off */\n",
        *(part for entry in served for part in section(entry)),
        "/* clang-format on */\n#endif\n",
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    print(header(), end="")
