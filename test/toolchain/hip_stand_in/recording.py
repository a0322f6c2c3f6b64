"""Builds the stand-in, runs a program on it, and reads what it recorded."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .code_object import Kernel, find_kernel, output_of


@dataclass
class Resource:
    kind: str
    address: int
    bytes: int


@dataclass
class Launch:
    name: str
    kernel: Kernel | None
    grid: list[int]
    block: list[int]
    dynamic_lds: int
    stream: int
    arguments: bytearray
    # The device memory that was allocated, and not yet freed, at the time.
    buffers: list[Resource]


@dataclass
class Recording:
    status: int
    output: str
    errors: str
    launches: list[Launch] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    unreleased: dict[int, Resource] = field(default_factory=dict)

    def read(self, directory: Path) -> None:
        calls = directory / "calls.jsonl"
        for line in calls.read_text().splitlines() if calls.exists() else []:
            call = json.loads(line)
            match call.pop("call"):
                case "create":
                    self.unreleased[call["address"]] = Resource(**call)
                case "destroy":
                    del self.unreleased[call["address"]]
                case "refusal":
                    self.refusals.append(call["reason"])
                case "launch":
                    live = self.unreleased.values()
                    launch = Launch(
                        name=call["kernel"],
                        kernel=find_kernel(directory / call["code"], call["kernel"]),
                        grid=call["grid"],
                        block=call["block"],
                        dynamic_lds=call["dynamic_lds"],
                        stream=call["stream"],
                        arguments=bytearray.fromhex(call["arguments"]),
                        buffers=[each for each in live if each.kind == "memory"],
                    )
                    self.launches.append(launch)


def hip_functions(file: Path, which: str) -> set[str]:
    lines = output_of("llvm-nm-22", "--dynamic", which, "--just-symbol-name", file)
    names = (line.split("@")[0] for line in lines.splitlines())
    return {name for name in names if name.startswith(("hip", "__hip"))}


class StandIn:
    def __init__(self, work: Path) -> None:
        here = Path(__file__).resolve().parent
        rocm = Path(os.environ.get("ROCM_PATH", "/opt/rocm"))
        compiler = ["c++", "-std=c++20", "-Wall", "-Wextra", "-Werror"]
        self.work = work
        self.library = work / "stand_in.so"
        output_of(
            *compiler,
            *("-shared", "-fPIC", "-D__HIP_PLATFORM_AMD__", f"-isystem{rocm}/include"),
            *(here / "runtime.cpp", "-o", self.library),
        )
        printer = work / "argument_layout"
        output_of(
            *compiler,
            f"-I{here.parents[2]}/include",
            *(here / "argument_layout.cpp", "-o", printer),
        )
        lines = map(str.split, output_of(printer).splitlines())
        self.layout = {name: int(offset) for name, offset in lines}

    def missing_functions(self, program: Path) -> set[str]:
        """Those that would reach the real runtime, with handles that it does not know."""
        wanted = hip_functions(program, "--undefined-only")
        return wanted - hip_functions(self.library, "--defined-only")

    def run(self, chip: str, program: Path, arguments: list[str]) -> Recording:
        directory = Path(tempfile.mkdtemp(dir=self.work))
        settings = {
            "LD_PRELOAD": str(self.library),
            "WAVETILE_STAND_IN_CHIP": chip,
            "WAVETILE_STAND_IN_RECORD": str(directory),
            # The online driver must really compile, and leave the user's cache alone.
            "WAVETILE_CACHE_DIR": str(self.work / "cache"),
        }
        process = subprocess.run(
            [program, *arguments],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=300,
        )
        recording = Recording(process.returncode, process.stdout, process.stderr)
        recording.read(directory)
        return recording
