"""Parses what llvm-readelf prints of a code object's notes and symbols."""

import re
from dataclasses import dataclass

from isa.tools import ReportError

# Deeper keys describe a kernel's arguments, which have a ".name" too.
KERNEL_KEY = re.compile(r"^  [- ] \.(\w+): +(\S+)$", re.MULTILINE)
FUNCTION = re.compile(
    r"^ *\d+: ([0-9a-f]+) +(\w+) FUNC +\w+ +\w+ +\d+ (.+)$", re.MULTILINE
)


@dataclass(frozen=True)
class KernelMetadata:
    symbol: str
    threads: int
    # On gfx908 the larger of the VGPRs and the AGPRs; from gfx90a on, their sum.
    vector_registers: int
    agprs: int
    sgprs: int
    lds_bytes: int
    scratch_bytes: int
    spills: int


@dataclass(frozen=True)
class Function:
    name: str
    addresses: range


def parse_target(notes: str) -> str:
    match = re.search(r"^amdhsa\.target: .*--(gfx\w+)", notes, re.MULTILINE)
    if match is None:
        raise ReportError(
            "its metadata is damaged, or older than code object version 4"
        )
    return match[1]


def parse_kernels(notes: str) -> list[KernelMetadata]:
    entries = re.split(r"^(?=  - \.)", notes, flags=re.MULTILINE)[1:]
    return [metadata_of(dict(KERNEL_KEY.findall(entry))) for entry in entries]


def metadata_of(keys: dict[str, str]) -> KernelMetadata:
    try:
        return KernelMetadata(
            symbol=keys["name"].strip("'\""),
            threads=int(keys["max_flat_workgroup_size"]),
            vector_registers=int(keys["vgpr_count"]),
            # Targets without AGPRs have no such key.
            agprs=int(keys.get("agpr_count", 0)),
            sgprs=int(keys["sgpr_count"]),
            lds_bytes=int(keys["group_segment_fixed_size"]),
            scratch_bytes=int(keys["private_segment_fixed_size"]),
            spills=int(keys["vgpr_spill_count"]) + int(keys["sgpr_spill_count"]),
        )
    except (KeyError, ValueError) as error:
        raise ReportError(f"a kernel's metadata is damaged at {error}") from error


def parse_functions(symbols: str) -> list[Function]:
    return [
        Function(name, range(int(start, 16), int(start, 16) + int(size, 0)))
        for start, size, name in FUNCTION.findall(symbols)
    ]
