"""Usage: check_code.py ROOT

Checks that each C++ block of the README and the manual is taken from a file that is
compiled. White space does not count, and a line "// ..." stands for code left out.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def squeezed(code: str) -> str:
    return re.sub(r"// clang-format o(n|ff)|\s", "", code)


def is_excerpt(block: str, source: str) -> bool:
    position = 0
    for part in re.split(r"^\s*// \.\.\.$", block, flags=re.MULTILINE):
        position = source.find(squeezed(part), position)
        if position < 0:
            return False
        position += len(squeezed(part))
    return True


def faults(root: Path) -> Iterator[str]:
    files = (
        each for top in ("example", "test") for each in (root / top).rglob("*.?pp")
    )
    sources = [squeezed(each.read_text()) for each in files]
    blocks = 0
    for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            blocks += 1
            if not any(is_excerpt(block[1], source) for source in sources):
                line = text.count("\n", 0, block.start()) + 1
                yield f"{page}:{line}: no file of example/ or test/ has this code"
    if blocks == 0:
        yield f"the manual in {root} has no C++ at all"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1])))
    sys.exit("\n".join(found) or 0)
