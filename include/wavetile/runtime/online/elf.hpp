// Finds the kernel in what a compiler made. All four compilers make 64-bit ELF files.
#pragma once

#include <elf.h>

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace wavetile::detail::compilation {

struct ElfFunction {
    std::string name;
    std::size_t bytes;
};

/// All zeros if it would reach past the end.
template <class Record>
Record elf_record(std::string_view file, std::size_t offset) {
    Record record{};
    if (offset <= file.size() && sizeof(record) <= file.size() - offset) {
        std::memcpy(&record, file.data() + offset, sizeof(record));
    }
    return record;
}

/// The first function that other modules can see and whose name starts with `prefix`.
inline std::optional<ElfFunction> find_function(std::string_view file, std::string_view prefix) {
    if (!file.starts_with(ELFMAG)) return std::nullopt;
    const auto header = elf_record<Elf64_Ehdr>(file, 0);
    const auto section = [&](std::size_t index) {
        return elf_record<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    for (std::size_t i = 0; i < header.e_shnum; ++i) {
        const Elf64_Shdr table = section(i);
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
        if (table.sh_size > file.size()) continue;
        const std::size_t names = section(table.sh_link).sh_offset;
        for (std::size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
            const auto symbol = elf_record<Elf64_Sym>(file, table.sh_offset + offset);
            if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC ||
                ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ||
                names + symbol.st_name >= file.size()) {
                continue;
            }
            const std::string_view rest = file.substr(names + symbol.st_name);
            if (!rest.starts_with(prefix)) continue;
            return ElfFunction{.name = std::string(rest.substr(0, rest.find('\0'))),
                               .bytes = symbol.st_size};
        }
    }
    return std::nullopt;
}

}  // namespace wavetile::detail::compilation
