#!/usr/bin/env python3
"""Runs drivers that were built for HIP on a stand-in for its runtime, with no GPU, and
checks each launch against the code object's metadata and the problem."""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from hip_stand_in.planted_faults import missed_faults
from hip_stand_in.problems import PROBLEMS
from hip_stand_in.recording import StandIn
from hip_stand_in.rules import failure_faults, run_faults

UNKNOWN_CHIP = "gfx803"


def titled(title: str, faults: Iterable[str]) -> list[str]:
    return [f"{title}: {fault}" for fault in dict.fromkeys(faults)]


def driver_faults(stand_in: StandIn, target: str, driver: Path) -> Iterator[str]:
    if missing := stand_in.missing_functions(driver):
        yield f"the stand-in lacks {', '.join(sorted(missing))}"
        return
    problems = PROBLEMS[driver.name]
    for problem in problems:
        recording = stand_in.run(target, driver, problem.command_line(verify=0))
        run = recording, problem, target, stand_in.layout
        faults = list(run_faults(*run))
        yield from titled(problem.title, faults or missed_faults(*run))

    # No kernel runs, so a driver that passes here would pass anything.
    recording = stand_in.run(target, driver, problems[-1].command_line(verify=1))
    yield from titled("verifying", failure_faults(recording, "does not match"))

    recording = stand_in.run(UNKNOWN_CHIP, driver, problems[-1].command_line(verify=0))
    message = f"no kernels for this GPU, a {UNKNOWN_CHIP}"
    yield from titled("an unknown chip", failure_faults(recording, message))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", metavar="TARGET[,TARGET...]")
    parser.add_argument("drivers", metavar="DRIVER", nargs="+", type=Path)
    options = parser.parse_args()
    for driver in options.drivers:
        if driver.name not in PROBLEMS or not driver.is_file():
            parser.error(f"{driver} is not one of the programs {', '.join(PROBLEMS)}")

    status = 0
    with tempfile.TemporaryDirectory() as work:
        stand_in = StandIn(Path(work))
        for target in options.targets.split(","):
            for driver in options.drivers:
                title = f"{driver.name}, {target}"
                if faults := list(driver_faults(stand_in, target, driver.absolute())):
                    print(f"{title}:", *faults, sep="\n  ", file=sys.stderr)
                    status = 1
                else:
                    print(f"{title}: launches match the code objects and the problems")
    return status


if __name__ == "__main__":
    sys.exit(main())
