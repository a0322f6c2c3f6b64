"""What an AMD code object says about one of its kernels."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass
class Kernel:
    target: str
    threads: int
    lds_bytes: int
    kernarg_bytes: int
    # The kind and the size of each argument, hidden ones included.
    arguments: list[tuple[str, int]]
    # An entry for another target's instruction is there, but only ends.
    stores_results: bool


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def values_of(key: str, text: str) -> list[str]:
    return re.findall(rf"^[ -]*{re.escape(key)}: +'?([^\s']+)", text, re.MULTILINE)


@cache
def find_kernel(file: Path, name: str) -> Kernel | None:
    notes = output_of("llvm-readelf-22", "--notes", file)
    for entry in notes.split("\n  - ."):
        entry = "." + entry
        if values_of(".symbol", entry) != [name + ".kd"]:
            continue
        code = output_of("llvm-objdump-22", f"--disassemble-symbols={name}", file)
        sizes = map(int, values_of(".size", entry))
        return Kernel(
            target=values_of("amdhsa.target", notes)[0].split("--")[1].split(":")[0],
            threads=int(values_of(".max_flat_workgroup_size", entry)[0]),
            lds_bytes=int(values_of(".group_segment_fixed_size", entry)[0]),
            kernarg_bytes=int(values_of(".kernarg_segment_size", entry)[0]),
            arguments=list(zip(values_of(".value_kind", entry), sizes, strict=True)),
            stores_results=bool(re.search(r"\s(global|buffer|flat)_store", code)),
        )
    return None
