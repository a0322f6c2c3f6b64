"""Tests script/isa-report and the limits on planted text, with no GPU compiler."""

import io
import os
import struct
import subprocess
import sys
import unittest
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import isa_limits
from isa.code_objects import BUNDLE_MAGIC, extract_code_objects
from isa.instructions import Counts, Instruction, parse_instructions
from isa.loops import HotLoop, find_hot_loop
from isa.metadata import KernelMetadata, parse_functions, parse_kernels, parse_target
from isa.names import readable_name
from isa.occupancy import vgprs_of, waves_per_simd
from isa.report import KernelReport, report_kernel

MFMA = "v_mfma_f32_32x32x8f16"
NOTES = """
amdhsa.kernels:
  - .agpr_count:     128
    .args:
      - .name:           argument
        .size:           8
    .group_segment_fixed_size: 24576
    .max_flat_workgroup_size: 256
    .name:           planted
    .private_segment_fixed_size: 16
    .sgpr_count:     50
    .sgpr_spill_count: 1
    .vgpr_count:     200
    .vgpr_spill_count: 2
amdhsa.target:   'amdgcn-amd-amdhsa--gfx90a:xnack-'
amdhsa.version:
  - 1
"""
METADATA = KernelMetadata("planted", 256, 200, 128, 50, 24576, 16, 3)


def assemble(program: str) -> list[Instruction]:
    """Parses "label: mnemonic target; ..." by way of llvm-objdump's format."""
    lines = [line.split() for line in program.split(";")]
    labels = {words[0][:-1]: at for at, words in enumerate(lines) if ":" in words[0]}
    text = "0000000000001A00 <planted>:\n"
    for at, words in enumerate(lines):
        mnemonic, *target = words[1:] if ":" in words[0] else words
        offset = (labels[target[0]] - at - 1) & 0xFFFF if target else 0
        text += f"\t{mnemonic} {offset}  // {0x1A00 + 4 * at:012X}: BF85{offset:04X}\n"
    return parse_instructions(text)


class Loops(unittest.TestCase):
    def test_a_run_of_memory_instructions_goes_round_the_loop(self) -> None:
        loop = find_hot_loop(
            assemble(
                f"""step: ds_read_b128; s_waitcnt; ds_write_b128; {MFMA}; ds_read_b128;
                {MFMA}; buffer_load_dword; s_cbranch_scc1 step; s_endpgm"""
            )
        )
        self.assertEqual(loop and loop.memory_run, 3)

    def test_counts_each_kind_and_the_enclosing_loop(self) -> None:
        code = assemble(
            f"""v_mov_b32; tap: v_mul_lo_u32; s_mul_i32;
            step: {MFMA}; {MFMA}; v_perm_b32; v_accvgpr_read_b32; s_add_u32;
            ds_read_b128; ds_read2_b64; ds_write_b128; buffer_load_dwordx4; s_waitcnt;
            s_barrier; s_nop; s_cbranch_scc1 step; s_cbranch_scc1 tap; s_endpgm"""
        )
        step = Counts(13, 2, 1, 1, 1, 2, 1, 1, 1, 1, 2)
        tap = Counts(all=3, vector=1, scalar=1, other=1)
        self.assertEqual(find_hot_loop(code), HotLoop(step, 2 * 32 * 32 * 8, tap, 4))

    def test_follows_a_block_that_was_moved_out_of_line(self) -> None:
        code = assemble(
            f"""step: {MFMA}; s_cbranch_execz aside; back: s_cbranch_scc1 step;
            s_endpgm; aside: v_add_u32; s_branch back"""
        )
        counts = Counts(all=5, matrix=1, vector=1, other=3)
        self.assertEqual(find_hot_loop(code), HotLoop(counts, 8192, None))

    def test_a_backward_branch_alone_is_no_loop(self) -> None:
        code = assemble(f"s_branch last; end: s_endpgm; last: {MFMA}; s_branch end")
        self.assertIsNone(find_hot_loop(code))

    def test_takes_the_innermost_loop_with_most_matrix_instructions(self) -> None:
        code = assemble(
            f"""outer: {MFMA}; {MFMA}; {MFMA}; small: {MFMA}; s_cbranch_scc1 small;
            large: {MFMA}; {MFMA}; s_cbranch_scc1 large; s_cbranch_scc1 outer"""
        )
        loop = find_hot_loop(code)
        self.assertEqual(loop and loop.counts, Counts(all=3, matrix=2, other=1))


class Resources(unittest.TestCase):
    def test_reads_the_notes(self) -> None:
        self.assertEqual(parse_target(NOTES), "gfx90a")
        self.assertEqual(parse_kernels(NOTES), [METADATA])

    def test_reads_a_size_in_either_base(self) -> None:
        for size in ("131072", "0x20000"):
            line = f"  1: 0000000000001000 {size} FUNC  GLOBAL PROTECTED  7 f(int, int)"
            (function,) = parse_functions(line)
            self.assertEqual(function.name, "f(int, int)")
            self.assertEqual(function.addresses, range(0x1000, 0x21000))

    def test_counts_calls(self) -> None:
        code = assemble("s_getpc_b64; s_swappc_b64; s_endpgm")
        self.assertEqual(report_kernel("gfx90a", "planted", METADATA, code).calls, 1)

    def test_separates_the_registers_of_a_unified_file(self) -> None:
        self.assertEqual(vgprs_of(METADATA, "gfx90a"), 72)
        self.assertEqual(vgprs_of(METADATA, "gfx908"), 200)

    def test_occupancy(self) -> None:
        for target, registers, lds_bytes, threads, waves in (
            ("gfx90a", 168, 0, 256, 3),
            ("gfx90a", 169, 0, 256, 2),
            ("gfx90a", 168, 0, 512, 2),
            ("gfx942", 257, 0, 256, 1),
            ("gfx942", 8, 0, 256, 8),
            ("gfx942", 64, 32769, 256, 1),
            ("gfx942", 64, 20000, 128, 1.5),
            ("gfx950", 64, 32769, 256, 4),
            ("gfx908", 84, 0, 256, 3),
            ("gfx908", 8, 0, 256, 10),
            ("gfx1100", 192, 0, 256, 8),
            ("gfx1100", 193, 0, 256, 6),
            ("gfx1201", 8, 36864, 256, 6),
            ("gfx803", 8, 0, 256, None),
        ):
            kernel = replace(
                METADATA,
                vector_registers=registers,
                lds_bytes=lds_bytes,
                threads=threads,
            )
            self.assertEqual(waves_per_simd(kernel, target), waves, (target, kernel))


class Names(unittest.TestCase):
    def test_spells_an_instance_as_the_library_does(self) -> None:
        kernel = (
            "wavetile::detail::StagedGemmOf<wavetile::detail::arch::Mfma<wavetile::NarrowFloat<"
            "wavetile::detail::E4m3FnuzFormat>, 16>, wavetile::detail::Extras<"
            "Chain<A, B>, float, float, wavetile::detail::Affine>, "
            "1, 256, 128, 64, 4, 2, 2, 1, "
            "1, 2, 1, 1, 1, 1, 0, 0, 8, 1, 1, 1, 1, 0, 1, 4, 1, 1, 1, 1, 0, "
            "1, 1, 1, 0, 0, 0, 0, 0>"
        )
        for each in (kernel, f"wavetile::detail::GroupedGemmKernel<{kernel}, E, (O)0>"):
            self.assertEqual(
                readable_name(
                    f"void wavetile::detail::arch::entry<{each}>({each}::Arguments)"
                ),
                "staged_mfma_e4m3_fnuz_to_f32_256x128x64_w4x2_s2_m2k8m4_far",
            )

    def test_spells_a_depthwise_instance(self) -> None:
        fields = ", ".join(["5, 2, 7, 4", *["1"] * 30, "3, 5, 2"])
        kernel = (
            f"wavetile::detail::DepthwiseOf<float, Extras<F, float, float>, {fields}>"
        )
        self.assertEqual(
            readable_name(
                f"void wavetile::detail::arch::entry<{kernel}>({kernel}::Arguments)"
            ),
            "depthwise_fma_f32_2x7x4_t3x5_u2",
        )

    def test_shortens_other_names(self) -> None:
        for demangled, name in (
            (
                "void wavetile::detail::arch::entry<wavetile::Repack<2>>(X::Arguments)",
                "Repack",
            ),
            ("void (anonymous namespace)::fill<float>(float*)", "fill"),
            ("mine::scale(Array<float, 2>)", "scale"),
            ("unmangled", "unmangled"),
        ):
            self.assertEqual(readable_name(demangled), name)


def elf_header(file_type: int, machine: int) -> bytes:
    return b"\x7fELF".ljust(16, b"\0") + struct.pack("<2H", file_type, machine)


def bundle_of(image: bytes) -> bytes:
    start = len(BUNDLE_MAGIC) + 4 * 8 + len(b"hip")
    return BUNDLE_MAGIC + struct.pack("<4Q", 1, start, len(image), 3) + b"hip" + image


class Files(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(TemporaryDirectory()))
        self.file = self.directory / "input"

    def test_unbundles(self) -> None:
        self.file.write_bytes(bundle_of(elf_header(3, 224)))
        (path,) = extract_code_objects(self.file, self.directory)
        self.assertEqual(path.read_bytes(), elf_header(3, 224))

    def test_bad_input_gets_one_line_and_a_failure(self) -> None:
        for content, reason in (
            (None, "No such file"),
            (b"", "no linked AMD code"),
            (bundle_of(elf_header(3, 62)), "no linked AMD code"),
            (bundle_of(elf_header(3, 224))[:-1], "cut short"),
            (BUNDLE_MAGIC, "damaged"),
            (b"CCOB", "compressed"),
            (elf_header(1, 224), "not linked"),
            (elf_header(3, 224), "llvm-readelf is not on the PATH"),
        ):
            with self.subTest(reason):
                if content is not None:
                    self.file.write_bytes(content)
                result = subprocess.run(
                    [sys.executable, "-B", "-m", "isa", self.file],
                    env={**os.environ, "PATH": str(self.directory)},
                    capture_output=True,
                    text=True,
                )
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertRegex(result.stderr, rf"\Aisa-report: .*{reason}.*\n\Z")


def planted_loop(vector: int, enclosing: int = 0, steps: int = 1) -> HotLoop:
    return HotLoop(
        Counts(all=86 + vector, matrix=32 * steps, vector=vector),
        steps * 32 * 8192,
        Counts(all=enclosing, vector=enclosing),
    )


def planted_kernel(tile: str, loop: HotLoop) -> KernelReport:
    clean = replace(METADATA, scratch_bytes=0, spills=0)
    kernel = report_kernel("gfx942", f"staged_mfma_f16_{tile}", clean, [])
    return replace(kernel, hot_loop=loop)


# Each is exactly at its limit.
CONVOLUTION = planted_kernel("128x256x32_w1x4_k8k8n4", planted_loop(4, enclosing=120))
ROW_MAJOR = planted_kernel("256x128x32_w2x2_k8n4n4", planted_loop(24, enclosing=60))
CONTIGUOUS = planted_kernel("256x128x32_w2x2_k8k8n4", planted_loop(16, steps=2))


def check_limits(*changed: KernelReport) -> tuple[int, str]:
    """Runs the check with these in place of the gfx942 kernels of the same names."""
    kernels = [CONVOLUTION, ROW_MAJOR, CONTIGUOUS]
    report = [replace(each, target="gfx90a") for each in kernels]
    report += {each.name: each for each in (*kernels, *changed)}.values()
    with (
        patch("isa_limits.report_files", return_value=report),
        redirect_stdout(io.StringIO()) as output,
    ):
        return isa_limits.main([]), output.getvalue()


class Limits(unittest.TestCase):
    def test_passes_at_the_limits(self) -> None:
        status, output = check_limits()
        self.assertEqual(status, 0, output)
        self.assertIn("110.0 instructions a step (at most 110)", output)

    def test_each_limit_fails_alone(self) -> None:
        moves = HotLoop(Counts(accumulator_moves=9), 32 * 8192, None)
        short = replace(planted_loop(0, 121), counts=Counts(all=80, vector=4))
        long = replace(planted_loop(0), counts=Counts(all=111))
        bunched = replace(planted_loop(0), memory_run=7)
        for kernel, reason in (
            (replace(CONVOLUTION, hot_loop=short), "24.2 other vector"),
            (replace(CONVOLUTION, hot_loop=long), "111.0 instructions"),
            (replace(ROW_MAJOR, hot_loop=planted_loop(25)), "25.0 other vector"),
            (replace(CONTIGUOUS, hot_loop=planted_loop(17, steps=2)), "8.5 other"),
            (replace(CONTIGUOUS, hot_loop=moves), "9.0 other vector"),
            (replace(CONTIGUOUS, hot_loop=bunched), "7 memory instructions"),
            (replace(CONTIGUOUS, hot_loop=None), "no loop"),
            (replace(CONTIGUOUS, waves_per_simd=1.5), "1.5 waves"),
            (replace(CONTIGUOUS, scratch_bytes=4), "4 bytes of scratch"),
            (replace(CONTIGUOUS, spills=1), "1 spills"),
            (replace(CONTIGUOUS, calls=1), "1 calls"),
            (replace(CONTIGUOUS, target="gfx908"), "no kernel"),
        ):
            with self.subTest(reason):
                status, output = check_limits(kernel)
                self.assertEqual((status, output.count("FAILED")), (1, 1), output)
                self.assertRegex(output, f"FAILED: gfx942.*{reason}")


if __name__ == "__main__":
    unittest.main()
