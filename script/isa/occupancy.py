"""How a kernel's registers and LDS fill a compute unit, or RDNA's workgroup processor."""

import math
from dataclasses import dataclass, replace

from isa.metadata import KernelMetadata

SIMDS = 4


@dataclass(frozen=True)
class Chip:
    # Whether VGPRs and AGPRs come from one file.
    is_unified: bool
    # For each lane of a SIMD. A wave is given them in granules.
    registers: int
    register_granule: int
    most_waves: int
    lds_bytes: int
    wave_size: int = 64


CDNA1 = Chip(
    is_unified=False,
    registers=256,
    register_granule=4,
    most_waves=10,
    lds_bytes=64 * 1024,
)
CDNA2 = replace(CDNA1, is_unified=True, registers=512, register_granule=8, most_waves=8)
RDNA = Chip(
    is_unified=False,
    registers=1536,
    register_granule=24,
    most_waves=16,
    lds_bytes=128 * 1024,
    wave_size=32,
)
CHIPS = {
    "gfx908": CDNA1,
    "gfx90a": CDNA2,
    "gfx942": CDNA2,
    "gfx950": replace(CDNA2, lds_bytes=160 * 1024),
    "gfx1100": RDNA,
    "gfx1201": RDNA,
}


def vgprs_of(kernel: KernelMetadata, target: str) -> int:
    is_unified = target in CHIPS and CHIPS[target].is_unified
    return kernel.vector_registers - (kernel.agprs if is_unified else 0)


def waves_per_simd(kernel: KernelMetadata, target: str) -> float | None:
    """The mean over a unit's SIMDs, since only whole blocks are resident."""
    chip = CHIPS.get(target)
    if chip is None:
        return None
    granules = max(math.ceil(kernel.vector_registers / chip.register_granule), 1)
    waves = min(chip.most_waves, chip.registers // (granules * chip.register_granule))
    block_waves = math.ceil(kernel.threads / chip.wave_size)
    blocks = waves * SIMDS // block_waves
    if kernel.lds_bytes > 0:
        blocks = min(blocks, chip.lds_bytes // kernel.lds_bytes)
    return blocks * block_waves / SIMDS
