from collections.abc import Iterator

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.bounds import identity, is_asked
from crashguard.rules.shared.surroundings import has_tested
from crashguard.symbols import ARRAY

_ADAPTER = "android.widget.ArrayAdapter"
_GROWS = ("add", "addAll", "put", "putAll", "insert")
_RESIZES = (*_GROWS, "remove", "removeAt", "removeAll", "removeIf", "retainAll", "clear")
_CHANGES = (*_RESIZES, "set", "sort", "reverse", "shuffle", "swap")
_MAKERS = {  # their owners, and what their results refuse
    "asList": (("java.util.Arrays", "kotlin.collections"), _RESIZES),
    **dict.fromkeys(("listOf", "setOf"), (("kotlin.collections",), _GROWS)),
    **dict.fromkeys(("emptyList", "emptySet", "emptyMap"), (("java.util.Collections", "kotlin.collections"), _GROWS)),
    **dict.fromkeys(("EMPTY_LIST", "EMPTY_SET", "EMPTY_MAP"), (("java.util.Collections",), _GROWS)),
    **dict.fromkeys(("singletonList", "singleton", "singletonMap", "nCopies"), (("java.util.Collections",), _RESIZES)),
    **dict.fromkeys(("unmodifiableList", "unmodifiableSet", "unmodifiableMap"), (("java.util.Collections",), _CHANGES)),
    **dict.fromkeys(("of", "copyOf"), (("java.util.List", "java.util.Set", "java.util.Map"), _CHANGES)),
    "toList": (("java.util.stream.Stream",), _CHANGES),
    "keySet": (("java.util.Map",), _GROWS),
    "getPathSegments": (("android.net.Uri",), _RESIZES),
    "getQueryParameterNames": (("android.net.Uri",), _CHANGES),
    "getCurrentList": (
        ("androidx.recyclerview.widget.ListAdapter", "androidx.recyclerview.widget.AsyncListDiffer"),
        _CHANGES,
    ),
    "createFromResource": ((_ADAPTER,), _RESIZES),
}
_MAX_DEPTH = 2


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for change in sorted(code.named(*_CHANGES), key=lambda use: use.order):
        subject = _changed_by(change)
        if not subject or (key := (id(change.function), identity(subject))) in seen:
            continue
        seen.add(key)
        sources = list(_sources(subject, 0))
        maker = next(filter(None, (_refuser(source, change.name) for source in sources)), None)
        if maker and not change.is_caught("java.lang.UnsupportedOperationException"):
            is_sure = all(_refuser(source, change.name) for source in sources)
            if is_sure or not (is_asked(change, [subject]) or has_tested(change, maker.name)):
                yield (
                    change,
                    f"`{change.name}` is called on what `{maker.title}` made, which does not allow it",
                    WARNING if is_sure else HINT,
                )


def _changed_by(use: Use) -> Value | None:
    if use.kind != CALL or not use.member or use.member.key or not use.receiver:
        return None
    if use.member.owner == "java.util.Collections":
        return next(iter(use.arguments), None)
    return use.receiver if use.is_on("java.util.Collection", "java.util.Map", _ADAPTER) else None


def _sources(value: Value, depth: int) -> Iterator[Value]:
    """What it may be, through branches, the file's fields and the app's functions."""
    use = value.origin
    member = use.member if use else None
    if value.form in (EITHER, "?:"):
        parts = value.alternatives() if value.form == EITHER else value.operands
        yield from (each for part in parts if not part.null for each in _sources(part, depth))
    elif not use or not member or not member.key or depth >= _MAX_DEPTH or not _is_open(value):
        yield value
    elif use.kind == READ and use.file.program.file_of(member) is use.file.names:
        writes = () if "final" in member.modifiers and use.file.is_kotlin else use.file.writes(member)
        given = [use.file.analysis.result_of(member), *(write.arguments[0] for write in writes)]
        yield from (each for part in given if part and not part.null for each in _sources(part, depth + 1))
    else:
        result = use.file.analysis.result_of(member) if use.kind == CALL or "final" in member.modifiers else None
        yield from _sources(result, depth + 1) if result else (value,)


def _is_open(value: Value) -> bool:
    """Whether its declared type leaves room for an immutable one. Kotlin's own types tell the two apart."""
    use = value.origin
    home = use.file.program.file_of(use.member) if use and use.member else None
    if value.type_name == _ADAPTER:
        return True
    is_typed = bool(
        use and home and home.is_kotlin and use.file.is_kotlin and all(each.name != "as" for each in value.uses)
    )
    return not is_typed and value.type_name in (
        "java.util.List",
        "java.util.Set",
        "java.util.Map",
        "java.util.Collection",
    )


def _refuser(value: Value, change: str) -> Use | None:
    made = value.origin
    if not made or not made.member or made.member.key:
        return None
    if made.name == CONSTRUCTOR and made.result.type_name == _ADAPTER and made.arguments:
        items = made.arguments[-1]
        return made if items.type_name == ARRAY and change in _RESIZES else _refuser(items, change)
    owners, refused = _MAKERS.get(made.name, ((), ()))
    return (
        made
        if change in refused and (made.member.owner in owners or (made.name == "keySet" and made.is_on(*owners)))
        else None
    )


RULE = Rule(
    name="immutable-collection",
    severity="warning",
    exception="UnsupportedOperationException",
    about="A list, set or map is changed that cannot be, such as that of Arrays.asList, List.of or emptyList.",
    cure="Copy it into an ArrayList or another mutable collection first.",
    in_code=find,
)
