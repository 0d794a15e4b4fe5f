"""The CPU's instruction sets, as $RANDD_ISA names them."""

from .build import program, run

ISAS = ("portable", "avx2", "avx512")


def has_isa(isa: str) -> bool:
    probe = run(program("write-values"), input="", env={"RANDD_ISA": isa}, status=None)
    return "this CPU lacks" not in probe.stderr
