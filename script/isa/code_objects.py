"""Takes the AMD code objects out of a file."""

import struct
from pathlib import Path

from isa.tools import ReportError, run_llvm

ELF_MAGIC = b"\x7fELF"
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_BUNDLE_MAGIC = b"CCOB"
ELF_TYPE = slice(16, 18)
ELF_MACHINE = slice(18, 20)
SHARED_OBJECT = (3).to_bytes(2, "little")
AMD_GPU = (224).to_bytes(2, "little")


def is_amd_code(image: bytes) -> bool:
    return image.startswith(ELF_MAGIC) and image[ELF_MACHINE] == AMD_GPU


def bundle_entries(bundle: bytes) -> list[bytes]:
    """Splits a bare bundle, which llvm-objdump reads only inside a host's ELF file."""
    count_format, entry_format = struct.Struct("<Q"), struct.Struct("<3Q")
    position = len(BUNDLE_MAGIC)
    entries = []
    try:
        (count,) = count_format.unpack_from(bundle, position)
        position += count_format.size
        for _ in range(count):
            offset, size, name_size = entry_format.unpack_from(bundle, position)
            position += entry_format.size + name_size
            entries.append(bundle[offset : offset + size])
            if len(entries[-1]) != size:
                raise ReportError("its offload bundle is cut short")
    except (struct.error, OverflowError) as error:
        raise ReportError("its offload bundle is damaged") from error
    return entries


def embedded_images(host_image: bytes, directory: Path) -> list[bytes]:
    # llvm-objdump writes beside its input, so it gets a copy.
    copy = directory / "host"
    copy.write_bytes(host_image)
    run_llvm("objdump", "--offloading", copy)
    return [path.read_bytes() for path in sorted(directory.glob("host.*"))]


def extract_code_objects(file: Path, directory: Path) -> list[Path]:
    """Writes each code object of the file into the directory, which must be empty."""
    content = file.read_bytes()
    if content.startswith(COMPRESSED_BUNDLE_MAGIC):
        raise ReportError("it is a compressed bundle; build without --offload-compress")
    if content.startswith(BUNDLE_MAGIC):
        images = bundle_entries(content)
    elif content.startswith(ELF_MAGIC) and not is_amd_code(content):
        images = embedded_images(content, directory)
    else:
        images = [content]

    paths = []
    for index, image in enumerate(filter(is_amd_code, images)):
        if image[ELF_TYPE] != SHARED_OBJECT:
            raise ReportError("its AMD code is not linked, so its counts are not final")
        paths.append(directory / f"{index}.hsaco")
        paths[-1].write_bytes(image)
    if not paths:
        raise ReportError("it holds no linked AMD code")
    return paths
