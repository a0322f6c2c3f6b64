"""What must hold of a driver's recorded run. Each function yields what does not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .problems import Problem
from .recording import Launch, Recording

Layout = dict[str, int]
Faults = Iterator[str]

# The hardware's limits, kept apart from the library's own table of them.
LDS_BYTES = {"gfx950": 160 * 1024}
USUAL_LDS_BYTES = 64 * 1024


def job_of(launch: Launch) -> str:
    return "add_parts" if "AddParts" in launch.name else "gemm"


@dataclass
class Arguments:
    launch: Launch
    layout: Layout

    def number(self, member: str, size: int = 4) -> int:
        start = self.layout[f"{job_of(self.launch)}.{member}"]
        return int.from_bytes(self.launch.arguments[start : start + size], "little")

    def pointer(self, member: str) -> int:
        return self.number(member, 8)

    def shape(self, matrix: str) -> tuple[int, int]:
        return self.number(f"{matrix}.rows"), self.number(f"{matrix}.columns")

    def is_start_of(self, member: str, buffer_bytes: int) -> bool:
        return any(
            (buffer.address, buffer.bytes) == (self.pointer(member), buffer_bytes)
            for buffer in self.launch.buffers
        )


def metadata_faults(launch: Launch, target: str, layout: Layout) -> Faults:
    kernel = launch.kernel
    if kernel is None:
        yield "the metadata lacks the kernel"
        return
    if kernel.target != target:
        yield f"the code is for {kernel.target}"
    if not kernel.stores_results:
        yield "the kernel has no body"
    if launch.block != [kernel.threads, 1, 1]:
        yield f"the block is {launch.block}, but the workgroup size is {kernel.threads}"
    if launch.dynamic_lds != 0:
        yield f"{launch.dynamic_lds} bytes of dynamic LDS are asked for"
    if kernel.lds_bytes > LDS_BYTES.get(target, USUAL_LDS_BYTES):
        yield f"{kernel.lds_bytes} bytes of static LDS do not fit"
    if kernel.arguments != [("by_value", kernel.kernarg_bytes)]:
        yield f"the kernarg segment is not one explicit argument: {kernel.arguments}"
    size = len(launch.arguments)
    if size != kernel.kernarg_bytes or size < layout[f"{job_of(launch)}.end"]:
        yield f"{size} argument bytes are not the kernel's, or do not hold its job"


def output_faults(arguments: Arguments, problem: Problem) -> Faults:
    if not arguments.is_start_of("output.data", problem.output_bytes):
        yield "the output does not point to the output's buffer"
    # An instance that stores along columns is given the transpose.
    shape = arguments.shape("output")
    if sorted(shape) != sorted(operand.rows for operand in problem.operands):
        yield f"the output's sizes are {shape}"


def operand_faults(gemm: Arguments, problem: Problem) -> Faults:
    # The planner may take the operands in either order.
    unused = list(problem.operands)
    for name in "ab":
        found = [
            each for each in unused if gemm.is_start_of(f"{name}.data", each.bytes)
        ]
        if not found:
            yield f"{name.upper()} does not point to an operand of its own"
            continue
        unused.remove(found[0])
        if gemm.shape(name) != (found[0].rows, problem.reduction):
            yield f"{name.upper()}'s sizes are {gemm.shape(name)}"


def argument_faults(
    launches: list[Launch], problem: Problem, workspace_bytes: int, layout: Layout
) -> Faults:
    jobs = [job_of(launch) for launch in launches]
    if jobs != (["gemm", "add_parts"] if problem.is_split else ["gemm"]):
        yield f"the kernels are {jobs}"
        return
    arguments = [Arguments(launch, layout) for launch in launches]
    yield from operand_faults(arguments[0], problem)
    for each in arguments:
        yield from output_faults(each, problem)
    if problem.is_split:
        gemm, add_parts = arguments
        sums = "output.partial_sums"
        if not gemm.is_start_of(sums, workspace_bytes):
            yield "the partial sums are not in the workspace"
        if add_parts.pointer(sums) != gemm.pointer(sums):
            yield "the second kernel reads other partial sums than the first wrote"


def release_faults(recording: Recording) -> Faults:
    for reason in recording.refusals:
        yield f"the runtime refused a call: {reason}"
    for resource in recording.unreleased.values():
        # The library keeps modules until the process ends.
        if resource.kind != "module":
            yield f"never released: {resource.kind}"


def run_faults(
    recording: Recording, problem: Problem, target: str, layout: Layout
) -> Faults:
    yield from release_faults(recording)
    if recording.status != 0:
        yield f"the exit status is {recording.status}: {recording.errors.strip()}"
        return
    for launch in recording.launches:
        yield from metadata_faults(launch, target, layout)
    streams = {launch.stream for launch in recording.launches}
    if len(streams) != 1 or 0 in streams:
        yield "the launches are not all on the driver's own stream"

    pattern = r"grid_dim \{(\d+), 1, 1\}, block_dim \{(\d+), 1, 1\}"
    printed = [
        ([int(blocks), 1, 1], [int(threads), 1, 1])
        for blocks, threads in re.findall(pattern, recording.output)
    ]
    launched = [(launch.grid, launch.block) for launch in recording.launches]
    # The plan runs once to warm up, and once to be timed.
    if launched != printed * 2:
        yield f"the grids are {launched}, but the driver printed {printed}"
        return
    workspace = re.search(r"^workspace: (\d+) bytes", recording.output, re.MULTILINE)
    for run in recording.launches[: len(printed)], recording.launches[len(printed) :]:
        yield from argument_faults(
            run, problem, int(workspace[1]) if workspace else 0, layout
        )


def failure_faults(recording: Recording, message: str) -> Faults:
    """Of a run that must end in an error."""
    yield from release_faults(recording)
    if recording.status != 1 or message not in recording.errors:
        yield (
            f'expected status 1 and "{message}", '
            f'but got {recording.status} and "{recording.errors.strip()}"'
        )
