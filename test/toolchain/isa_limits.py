"""Usage: isa_limits.py FILE...

Holds the kernels of isa_limits.cpp to their limits. docs/amd.md gives the method.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from isa.instructions import Counts
from isa.loops import HotLoop
from isa.report import KernelReport, report_files
from isa.table import format_tables
from isa.tools import ReportError

TARGETS = ("gfx90a", "gfx942")
# Composable Kernel's occupancy at these tile sizes.
LEAST_WAVES_PER_SIMD = 2
# Limits are for the work of 32 MFMAs of 32x32x8, which is one step of these tiles.
STEP_MULTIPLY_ADDS = 32 * (32 * 32 * 8)
# With no interleaving, a step would have a run of all its 12 reads, or more.
LONGEST_MEMORY_RUN = 6
# At C = 192, a filter tap lasts this many steps of depth 32.
STEPS_OF_A_TAP = 192 // 32


@dataclass(frozen=True)
class Limits:
    title: str
    # A pattern, so that the library stays free to pick the waves and vector widths.
    name: str
    most_vector: int
    most_in_all: int | None = None
    # Steps for each pass of the enclosing loop. A GEMM passes it at most three times.
    steps_per_pass: int | None = None


LIMITS = (
    Limits(
        "NHWC forward convolution",
        r"staged_mfma_f16_128x256x32_w\dx\d_k\dk\dn\d",
        most_vector=24,
        most_in_all=110,
        steps_per_pass=STEPS_OF_A_TAP,
    ),
    Limits(
        "GEMM, row-major A and B",
        r"staged_mfma_f16_256x128x32_w\dx\d_k\dn\dn\d",
        most_vector=24,
    ),
    Limits(
        "GEMM, K-contiguous A and B",
        r"staged_mfma_f16_256x128x32_w\dx\d_k\dk\dn\d",
        most_vector=8,
    ),
)


@dataclass(frozen=True)
class Finding:
    text: str
    fails: bool


def per_step(loop: HotLoop, limits: Limits, *kinds: str) -> float:
    def total(counts: Counts) -> int:
        return sum(getattr(counts, kind) for kind in kinds)

    figure = total(loop.counts) * STEP_MULTIPLY_ADDS / loop.multiply_adds
    if limits.steps_per_pass and loop.enclosing:
        figure += total(loop.enclosing) / limits.steps_per_pass
    return figure


def judge_kernel(kernel: KernelReport, limits: Limits) -> Iterator[Finding]:
    yield Finding(
        f"{kernel.scratch_bytes} bytes of scratch, {kernel.spills} spills, "
        f"{kernel.calls} calls (none allowed)",
        any((kernel.scratch_bytes, kernel.spills, kernel.calls)),
    )
    waves = kernel.waves_per_simd or 0
    yield Finding(
        f"{waves:g} waves a SIMD (at least {LEAST_WAVES_PER_SIMD})",
        waves < LEAST_WAVES_PER_SIMD,
    )
    if kernel.hot_loop is None:
        yield Finding("no loop has matrix instructions", fails=True)
        return
    run = kernel.hot_loop.memory_run
    yield Finding(
        f"{run} memory instructions in a row (at most {LONGEST_MEMORY_RUN})",
        run > LONGEST_MEMORY_RUN,
    )
    # Accumulator moves take the vector ALU's time too.
    vector = per_step(kernel.hot_loop, limits, "vector", "accumulator_moves")
    yield Finding(
        f"{vector:.1f} other vector instructions a step (at most {limits.most_vector})",
        vector > limits.most_vector,
    )
    if most := limits.most_in_all:
        total = per_step(kernel.hot_loop, limits, "all")
        yield Finding(f"{total:.1f} instructions a step (at most {most})", total > most)


def judge(kernels: Sequence[KernelReport]) -> Iterator[Finding]:
    for target in TARGETS:
        for limits in LIMITS:
            subject = f"{target}, {limits.title}"
            matching = [
                kernel
                for kernel in kernels
                if kernel.target == target and re.fullmatch(limits.name, kernel.name)
            ]
            if not matching:
                yield Finding(
                    f"{subject}: no kernel is named {limits.name}", fails=True
                )
            for kernel in matching:
                for finding in judge_kernel(kernel, limits):
                    yield Finding(f"{subject}: {finding.text}", finding.fails)


def main(files: Sequence[str]) -> int:
    try:
        kernels = report_files(map(Path, files))
    except ReportError as error:
        print(error, file=sys.stderr)
        return 1
    print(format_tables(kernels), end="\n\n")
    findings = list(judge(kernels))
    for finding in findings:
        print(f"FAILED: {finding.text}" if finding.fails else finding.text)
    return int(any(finding.fails for finding in findings))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
