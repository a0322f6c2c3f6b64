"""Parses llvm-objdump's disassembly, and counts instructions by kind."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

LINE = re.compile(r"^\t(\S+).*// ([0-9A-F]+): ([0-9A-F]{8})", re.MULTILINE)

# The first kind that fits is taken.
KINDS = (
    ("matrix", ("v_mfma", "v_smfmac", "v_wmma", "v_swmmac")),
    ("accumulator_moves", ("v_accvgpr",)),
    ("vector", ("v_",)),
    ("lds_reads", ("ds_read", "ds_load")),
    ("lds_writes", ("ds_write", "ds_store")),
    ("global_loads", ("buffer_load", "global_load", "flat_load")),
    ("waits", ("s_wait",)),
    ("barriers", ("s_barrier",)),
    ("other", ("s_nop", "s_branch", "s_cbranch")),
    ("scalar", ("s_",)),
)


@dataclass(frozen=True)
class Instruction:
    address: int
    mnemonic: str
    first_word: int

    @property
    def kind(self) -> str:
        fitting = (kind for kind, starts in KINDS if self.mnemonic.startswith(starts))
        return next(fitting, "other")

    @property
    def is_call(self) -> bool:
        return self.mnemonic.startswith(("s_swappc", "s_call"))

    @property
    def falls_through(self) -> bool:
        return not self.mnemonic.startswith(("s_branch", "s_endpgm", "s_setpc"))

    @property
    def branch_target(self) -> int | None:
        if not self.mnemonic.startswith(("s_branch", "s_cbranch")):
            return None
        # The low half is a signed number of words, from the next instruction.
        words = (self.first_word & 0x7FFF) - (self.first_word & 0x8000)
        return self.address + 4 * (words + 1)

    @property
    def multiply_adds(self) -> int:
        """M x N x K of a matrix instruction, and 0 for any other."""
        shape = re.search(r"_(\d+)x(\d+)x(\d+)", self.mnemonic)
        return math.prod(map(int, shape.groups())) if shape else 0


@dataclass(frozen=True)
class Counts:
    """The kinds add up to `all`."""

    all: int = 0
    matrix: int = 0
    vector: int = 0
    accumulator_moves: int = 0
    scalar: int = 0
    lds_reads: int = 0
    lds_writes: int = 0
    global_loads: int = 0
    waits: int = 0
    barriers: int = 0
    other: int = 0


def parse_instructions(disassembly: str) -> list[Instruction]:
    return [
        Instruction(int(address, 16), mnemonic, int(word, 16))
        for mnemonic, address, word in LINE.findall(disassembly)
    ]


def count(code: Sequence[Instruction]) -> Counts:
    return Counts(all=len(code), **Counter(each.kind for each in code))
