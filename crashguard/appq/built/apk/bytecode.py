"""Which methods use a resource or a string."""

import re
from collections.abc import Iterable, Iterator, Mapping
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
_CONST_HIGH, _CONST_STRING, _CONST_STRING_JUMBO, _SGET, _SPUT = 0x15, 0x1A, 0x1B, 0x60, 0x67


def used_layouts(dex: Dex, names: Mapping[int, str]) -> Iterator[int]:
    """Those that are named by number, or through their field in R. The code that fills R in does not count."""
    for kind in {pack("<H", number >> 16) for number in names}:
        for found in re.compile(re.escape(kind) + b"(?!%c)" % _SPUT).finditer(dex.data, dex.code.start, dex.code.end):
            if (number := int.from_bytes(dex.data[found.start() - 2 : found.end()], "little")) in names:
                yield number
    firsts = {pack("<H", number >> 16): number for number in names if not number & 0xFFFF}
    yield from (number for number, _, following in _instructions(dex, _CONST_HIGH, firsts) if following != _SPUT)
    fields = dex.fields_of("R$layout")
    operands = {pack("<H", field): number for number, name in names.items() for field in fields.get(name, ())}
    yield from (number for number, *_ in _instructions(dex, _SGET, operands))


def users_of_strings(dex: Dex, texts: Iterable[str]) -> Iterator[tuple[str, Body]]:
    numbers = {number: text for text in texts if (number := dex.string_number(text)) is not None}
    for opcode, form, most in ((_CONST_STRING, "<H", 0xFFFF), (_CONST_STRING_JUMBO, "<I", 0xFFFFFFFF)):
        operands = {pack(form, number): text for number, text in numbers.items() if number <= most}
        yield from ((text, body) for text, body, _ in _instructions(dex, opcode, operands))


def _instructions[T](dex: Dex, opcode: int, operands: Mapping[bytes, T]) -> Iterator[tuple[T, Body, int]]:
    """What each one's operand stands for, its method, and the next opcode.

    The same bytes are also met within other instructions, so a method that has them is decoded.
    """
    pattern = re.compile(rb"(?s)\x%02x.(%b)(.)" % (opcode, b"|".join(map(re.escape, operands))))
    for body in dex.bodies if operands and pattern.search(dex.data, dex.code.start, dex.code.end) else ():
        for at in _starts(body.instructions) if pattern.search(body.instructions) else ():
            if found := pattern.match(body.instructions, at):
                yield operands[found[1]], body, found[2][0]


def _starts(code: bytes) -> Iterator[int]:
    at = 0
    while at < len(code) and (code[at] or not unpack_from("<H", code, at)[0]):  # the tables of switches come last
        yield at
        at += 2 * _UNITS[code[at]]
