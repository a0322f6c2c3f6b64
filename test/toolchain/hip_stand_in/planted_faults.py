"""Spoils a sound recording in one way after another, to show that each rule can fail."""

from collections.abc import Iterator
from dataclasses import replace

from .problems import Problem
from .recording import Launch, Recording, Resource
from .rules import Layout, job_of, run_faults


def spoiled_launches(launch: Launch, layout: Layout) -> Iterator[tuple[str, Launch]]:
    """Each comes with some words of the complaint that it must draw."""
    kernel = launch.kernel
    assert kernel is not None
    hidden = [*kernel.arguments, ("hidden_block_count_x", 4)]
    for words, spoiled in {
        "lacks the kernel": None,
        "the code is for": replace(kernel, target="gfx803"),
        "no body": replace(kernel, stores_results=False),
        "workgroup size": replace(kernel, threads=kernel.threads * 2),
        "static LDS": replace(kernel, lds_bytes=161 * 1024),
        "one explicit argument": replace(kernel, arguments=hidden),
    }.items():
        yield words, replace(launch, kernel=spoiled)
    yield "dynamic LDS", replace(launch, dynamic_lds=16)
    yield "argument bytes", replace(launch, arguments=launch.arguments[:-16])
    yield "the grids are", replace(launch, grid=[launch.grid[0] + 1, 1, 1])
    yield "own stream", replace(launch, stream=0)
    if job_of(launch) == "add_parts":
        yield "the kernels are", replace(launch, name="another")

    for member, words in {
        "gemm.a.data": "A does not point",
        "gemm.b.data": "B does not point",
        "gemm.a.rows": "A's sizes",
        "gemm.b.columns": "B's sizes",
        "gemm.output.data": "the output does not point",
        "gemm.output.columns": "the output's sizes",
        "add_parts.output.data": "the output does not point",
        "add_parts.output.partial_sums": "other partial sums",
    }.items():
        if member.startswith(job_of(launch)):
            arguments = launch.arguments.copy()
            arguments[layout[member]] ^= 16
            yield words, replace(launch, arguments=arguments)


def spoiled_recordings(
    sound: Recording, problem: Problem, layout: Layout
) -> Iterator[tuple[str, Recording]]:
    for index, launch in enumerate(sound.launches):
        for words, spoiled in spoiled_launches(launch, layout):
            launches = sound.launches.copy()
            launches[index] = spoiled
            yield words, replace(sound, launches=launches)
    yield "never released", replace(sound, unreleased={1: Resource("event", 1, 1)})
    yield "refused a call", replace(sound, refusals=["a second release"])
    yield "exit status", replace(sound, status=-11)
    if problem.is_split:
        output = sound.output.replace("workspace:", "")
        yield "not in the workspace", replace(sound, output=output)


def missed_faults(
    sound: Recording, problem: Problem, target: str, layout: Layout
) -> Iterator[str]:
    for words, recording in spoiled_recordings(sound, problem, layout):
        faults = run_faults(recording, problem, target, layout)
        if not any(words in fault for fault in faults):
            yield f'a planted fault drew no complaint with "{words}"'
