"""String resources as java.util.Formatter reads them."""

import re
from typing import NamedTuple

from crashguard.findings.rule import Place
from crashguard.rules.shared.resources import Entry

ANYTHING, INTEGER, FLOAT, CHARACTER = "anything", "an integer", "a float", "a character"
_SPECIFIER = r"%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(\.\d+)?([tT]?)([\s\S]?)"
_CONVERSIONS = {"sSbBhH": ANYTHING, "doxX": INTEGER, "feEgGaA": FLOAT, "cC": CHARACTER}
_NEEDS = {letter: need for letters, need in _CONVERSIONS.items() for letter in letters}
_MARKUP = r"<!\[CDATA\[|\]\]>|</?[a-zA-Z][^<>]*>|\\(?=[%$])"
_PERCENT = r"&#0*37;|&#x0*25;|\\u0025"
# By the plural rules of Unicode's CLDR, for whole numbers below a million.
_WITHOUT = {"one": "bo dz id ig in ja jv km ko lo ms my sah su th vi wo yo yue zh", "other": "be pl ru uk"}
_LANGUAGES_WITH = {
    "zero": "ar cy ksh kw lv",
    "two": "ar br cy dsb ga gd gv he hsb iu iw kw mt sat se sl",
    "few": "ar be br bs cs cy dsb ga gd gv hr hsb kw lt mo mt pl ro ru sh shi sk sl sr uk",
    "many": "ar be cy ga kw mt pl ru uk",
}


class Format(NamedTuple):
    entry: Entry
    offset: int
    needs: dict[int, str]  # what each argument must be, from 1
    flaw: str  # a specifier that no arguments can satisfy
    is_prose: bool = False  # it has a percent sign before a space, as in "100% free"

    @property
    def place(self) -> Place:
        return self.entry.path, self.entry.text.count("\n", 0, self.offset)


def formats_of(entry: Entry, resource: str) -> list[Format]:
    """One for a string, and one for each quantity of a plural that its language uses."""
    kind, text, start = resource.partition("/")[0], entry.text, entry.start
    end = start if text[start - 2] == "/" else max(start, text.find(f"</{kind}>", start))
    if kind == "string":
        return [_parse(entry, start, text[start:end])]
    items = re.compile(r"""(?s)<item\s[^>]*?quantity=["'](\w+)[^>]*(?<!/)>(.*?)</item>""").finditer(text, start, end)
    given, used = {item[1]: item for item in items}, quantities_of(entry.folder)
    used |= {"other"} if used - given.keys() else set()  # it stands in for any that is missing
    return [_parse(entry, item.start(), item[2]) for quantity, item in given.items() if quantity in used]


def language_of(folder: str) -> str:
    """Empty for a folder of values that has none."""
    first = "".join(folder.replace("-b+", "-").replace("+", "-").split("-")[1:2])
    return first if first.isalpha() and len(first) <= 3 else ""


def quantities_of(folder: str) -> set[str]:
    """Those that the language of a folder of values uses."""
    language = language_of(folder)
    rarer = {quantity for quantity, languages in _LANGUAGES_WITH.items() if language in languages.split()}
    lacking = {quantity for quantity, languages in _WITHOUT.items() if language in languages.split()}
    return {"one", "other", *rarer} - lacking


def _parse(entry: Entry, offset: int, text: str) -> Format:
    return read_format(re.sub(_PERCENT, "%", re.sub(_MARKUP, "", text)).replace("&lt;", "<"), entry, offset)


def read_format(plain: str, entry: Entry | None = None, offset: int = 0) -> Format:
    """Without an entry, the text stands in code."""
    needs: dict[int, str] = {}
    entry, following, previous = entry or Entry("", "", 0), 0, 0
    for found in re.finditer(_SPECIFIER, plain):
        index, flags, _, precision, date, conversion = found.groups()
        if conversion in ("%", "n") and not flags.strip("-"):
            continue
        wanted = ANYTHING if date else _NEEDS.get(conversion)
        if not wanted or (conversion in "sSbBhH" and flags.strip("-<")) or (wanted == INTEGER and precision):
            return Format(entry, offset, {}, found[0].strip())
        following += not index and "<" not in flags
        previous = max(1, int(index[:4]) if index else previous if "<" in flags else following)
        needs[previous] = wanted if needs.get(previous, ANYTHING) == ANYTHING else needs[previous]
    return Format(entry, offset, needs, "", "% " in plain.replace("%%", ""))
