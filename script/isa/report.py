"""Puts together what is known of each kernel in some files."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from isa.code_objects import extract_code_objects
from isa.instructions import Instruction, parse_instructions
from isa.loops import HotLoop, find_hot_loop
from isa.metadata import KernelMetadata, parse_functions, parse_kernels, parse_target
from isa.names import readable_name
from isa.occupancy import vgprs_of, waves_per_simd
from isa.tools import ReportError, run_llvm


@dataclass(frozen=True)
class KernelReport:
    target: str
    name: str
    symbol: str
    threads: int
    vgprs: int
    agprs: int
    sgprs: int
    lds_bytes: int
    scratch_bytes: int
    spills: int
    calls: int
    waves_per_simd: float | None
    hot_loop: HotLoop | None


def report_kernel(
    target: str, name: str, kernel: KernelMetadata, code: Sequence[Instruction]
) -> KernelReport:
    return KernelReport(
        target=target,
        name=name,
        symbol=kernel.symbol,
        threads=kernel.threads,
        vgprs=vgprs_of(kernel, target),
        agprs=kernel.agprs,
        sgprs=kernel.sgprs,
        lds_bytes=kernel.lds_bytes,
        scratch_bytes=kernel.scratch_bytes,
        spills=kernel.spills,
        calls=sum(each.is_call for each in code),
        waves_per_simd=waves_per_simd(kernel, target),
        hot_loop=find_hot_loop(code),
    )


def report_code_object(path: Path) -> Iterator[KernelReport]:
    notes = run_llvm("readelf", "--notes", path)
    target = parse_target(notes)
    plain = parse_functions(run_llvm("readelf", "--dyn-syms", path))
    demangled = parse_functions(run_llvm("readelf", "--dyn-syms", "--demangle", path))
    functions = {each.name: other for each, other in zip(plain, demangled, strict=True)}
    text = parse_instructions(run_llvm("objdump", "--disassemble", path))
    addresses = [each.address for each in text]

    for kernel in parse_kernels(notes):
        if kernel.symbol not in functions:
            raise ReportError(f"it has no symbol for the kernel {kernel.symbol}")
        function = functions[kernel.symbol]
        first = bisect_left(addresses, function.addresses.start)
        code = text[first : bisect_left(addresses, function.addresses.stop)]
        if not code:
            raise ReportError(f"llvm-objdump shows no code for {kernel.symbol}")
        # A program for several targets has an empty entry for each other target's kernel.
        if code[0].mnemonic != "s_endpgm":
            yield report_kernel(target, readable_name(function.name), kernel, code)


def report_file(file: Path) -> list[KernelReport]:
    with TemporaryDirectory() as directory:
        paths = extract_code_objects(file, Path(directory))
        kernels = [kernel for path in paths for kernel in report_code_object(path)]
    if not kernels:
        raise ReportError("its AMD code holds no kernel with a body")
    return kernels


def report_files(files: Iterable[Path]) -> list[KernelReport]:
    """A kernel that several source files instantiate alike is reported once."""
    kernels = []
    for file in files:
        try:
            kernels += report_file(file)
        except OSError as error:
            raise ReportError(f"{file}: {error.strerror}") from error
        except ReportError as error:
            raise ReportError(f"{file}: {error}") from error
    return sorted(
        dict.fromkeys(kernels), key=lambda each: (each.target, each.name, each.symbol)
    )
