"""Which methods use a resource or a string."""

import re
from collections.abc import Iterator
from struct import pack, unpack_from

from crashguard.appq.built.apk.dex import Body, Dex

# The length of each instruction in 16-bit units, by opcode.
_UNITS = bytes(
    map(
        int,
        "1123123123111111" "1112322352232112" "2122333112333222" "2222222222222211"
        "1111222222222222" "2222222222222222" "2222222222222233" "3331333331111111"
        "1111111111111111" "2222222222222222" "2222222222222222" "1111111111111111"
        "1111111111111111" "2222222222222222" "2221111111111111" "1111111111443322",
    )
)  # fmt: skip
_CONST_STRING, _CONST_STRING_JUMBO, _SGET, _SPUT = 0x1A, 0x1B, 0x60, 0x67


def uses_layout(dex: Dex, number: int, name: str) -> bool:
    """By its number, or through its field in R. The code that fills R in does not count."""
    stated = re.compile(re.escape(wanted := pack("<I", number)) + b"(?!%c)" % _SPUT)
    if wanted in dex.data and any(stated.search(body.instructions) for body in dex.bodies):
        return True
    return any(any(_holding(dex, _SGET, pack("<H", field))) for field in dex.field_numbers("R$layout", name))


def users_of_string(dex: Dex, text: str) -> list[Body]:
    if (number := dex.string_number(text)) is None:
        return []
    short = _holding(dex, _CONST_STRING, pack("<H", number)) if number <= 0xFFFF else ()
    return [*short, *_holding(dex, _CONST_STRING_JUMBO, pack("<I", number))]


def _holding(dex: Dex, opcode: int, operand: bytes) -> Iterator[Body]:
    """The bytes may also be met within other instructions, so a method that has them is decoded."""
    instruction = re.compile(re.escape(bytes([opcode])) + b"." + re.escape(operand), re.DOTALL)
    for body in dex.bodies if instruction.search(dex.data) else ():
        code = body.instructions
        if instruction.search(code) and any(instruction.match(code, at) for at in _starts(code)):
            yield body


def _starts(code: bytes) -> Iterator[int]:
    at = 0
    while at < len(code) and (code[at] or not unpack_from("<H", code, at)[0]):  # the tables of switches come last
        yield at
        at += 2 * _UNITS[code[at]]
