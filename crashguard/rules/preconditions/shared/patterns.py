"""What Android's parsers refuse in a regular expression, a date pattern or a colour."""

_DATE_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZXcbB"
_TIME_LETTERS = "GuyDMLdgQqYwWEecFaBhKkHmsSAnNVvzOXxZp"
_COLOURS = (
    "black darkgray gray lightgray white red green blue yellow cyan magenta aqua fuchsia darkgrey grey lightgrey lime "
    "maroon navy olive purple silver teal"
)


def fault_in_expression(pattern: str) -> str:
    """Android uses ICU, which unlike the JDK also refuses a brace that stands alone."""
    if "\\Q" in pattern or "(?x" in pattern or "(?#" in pattern:
        return ""
    place, groups, sets, can_repeat = 0, 0, 0, False
    while place < len(pattern):
        char, place = pattern[place], place + 1
        if char == "\\":
            if place == len(pattern):
                return "it ends in a backslash"
            is_braced = pattern[place] in "pPxN" and pattern[place + 1 : place + 2] == "{"
            place = max(place, pattern.find("}", place) if is_braced else place) + 1
        elif char == "[":
            sets += 1
            place += next((len(start) for start in ("]", "^]") if pattern.startswith(start, place)), 0)
        elif sets:
            sets -= char == "]"
        elif char in "*+?{" and not can_repeat:
            return f"`{char}` has nothing to repeat"
        elif char in "{}":
            end = pattern.find("}", place)
            if char == "}" or end < 0 or not pattern[place:end].replace(",", "", 1).replace(" ", "").isdigit():
                return f"`{char}` is not escaped"
            place = end + 1
        elif char in "()":
            groups += 1 if char == "(" else -1
            place += char == "(" and pattern.startswith("?", place)
            if groups < 0:
                return "a bracket is closed that is not open"
        can_repeat = char not in "(|"
    return "a bracket is left open" if groups or sets else ""


def _fault_in_letters(pattern: str, known: str) -> str:
    parts = pattern.split("'")
    if len(parts) % 2 == 0:
        return "a quote is left open"
    letters = (char for part in parts[::2] for char in part if char.isascii() and char.isalpha())
    return next((f"`{char}` is no pattern letter, and is not quoted" for char in letters if char not in known), "")


def fault_in_date_format(pattern: str) -> str:
    return _fault_in_letters(pattern, _DATE_LETTERS)


def fault_in_time_pattern(pattern: str) -> str:
    return _fault_in_letters(pattern, _TIME_LETTERS)


def fault_in_colour(text: str) -> str:
    is_number = text[:1] == "#" and len(text) in (7, 9) and not text[1:].strip("0123456789abcdefABCDEF")
    return "" if is_number or text.lower() in _COLOURS.split() else "it is not #RRGGBB, #AARRGGBB or a colour's name"
