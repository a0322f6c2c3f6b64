"""The command line of script/isa-report."""

import argparse
import json
import signal
import sys
from dataclasses import asdict
from pathlib import Path

from isa.report import report_files
from isa.table import format_tables
from isa.tools import ReportError


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="isa-report",
        description="Prints each AMD kernel's registers, LDS, occupancy and hot loop.",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, not tables")
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        type=Path,
        help="a program, object file, offload bundle or code object (.hsaco)",
    )
    arguments = parser.parse_args()
    try:
        kernels = report_files(arguments.files)
    except ReportError as error:
        sys.exit(f"isa-report: {error}")

    # Python would otherwise end with a traceback when piped into head.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if arguments.json:
        print(json.dumps([asdict(kernel) for kernel in kernels], indent=2))
    else:
        print(format_tables(kernels))


if __name__ == "__main__":
    main()
