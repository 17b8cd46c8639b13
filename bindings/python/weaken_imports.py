"""Usage: weaken_imports.py EXTENSION

Marks the CPython symbols that an ELF extension imports as weak. They resolve as before inside an
interpreter, and the file also loads outside one, which `verikern certify` needs in order to call
its C interface. No linker option does this, and objcopy does not edit dynamic symbols.

Layouts: System V gABI, chapter 4, "Sections" and "Symbol Table", for 64-bit files.
"""

import struct
import sys
from pathlib import Path

SHT_DYNSYM, SHN_UNDEF, STB_WEAK = 11, 0, 2
SECTION_TABLE = struct.Struct("=40xQ10xHH")  # e_shoff, e_shentsize, e_shnum
SECTION = struct.Struct("=4xI16xQQI12xQ")  # sh_type, sh_offset, sh_size, sh_link, sh_entsize
SYMBOL = struct.Struct("=IBBH")  # st_name, st_info, st_other, st_shndx


def weaken_python_imports(image: bytearray) -> None:
    table_offset, header_size, section_count = SECTION_TABLE.unpack_from(image)
    sections = [
        SECTION.unpack_from(image, table_offset + index * header_size)
        for index in range(section_count)
    ]
    ((_, start, size, names_index, symbol_size),) = (s for s in sections if s[0] == SHT_DYNSYM)
    names_offset = sections[names_index][1]
    for offset in range(start, start + size, symbol_size):
        name, info, other, section_index = SYMBOL.unpack_from(image, offset)
        if section_index == SHN_UNDEF and image.startswith((b"Py", b"_Py"), names_offset + name):
            SYMBOL.pack_into(image, offset, name, STB_WEAK << 4 | info & 0xF, other, section_index)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    contents = bytearray(path.read_bytes())
    weaken_python_imports(contents)
    path.write_bytes(contents)
