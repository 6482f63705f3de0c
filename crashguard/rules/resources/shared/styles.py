"""The app's styles and themes, with what they inherit."""

from crashguard.findings.context import Context, remembered
from crashguard.rules.shared import resources
from crashguard.rules.shared.xml_tree import Tag, root_of

_MAX_CHAIN = 30


@remembered
def _values(context: Context) -> list[Tag]:
    """The entries of the files that have styles or attributes, those without qualifiers first."""
    app, found = context.app, []
    paths = [path for path in resources.of(app).value_files if "/strings" not in path or "/values/" in path]
    for path, source in app.sources(sorted(app.present(paths), key=resources.folder_of)):
        root = root_of(context, path) if "<style" in source.text or "<attr" in source.text else None
        found += root.children if root else []
    return found


@remembered
def defined(context: Context) -> dict[str, list[Tag]]:
    """By name."""
    found: dict[str, list[Tag]] = {}
    for tag in (tag for tag in _values(context) if tag.name == "style"):
        found.setdefault(tag.get("name"), []).append(tag)
    return found


@remembered
def unset_attributes(context: Context) -> set[str]:
    """Those that the app declares for its themes, and that none of its styles sets."""
    declared = {
        each.get("name")
        for tag in _values(context)
        for each in (tag, *tag.children)
        if each.name == "attr" and each.get("format")
    }
    return declared - {_attribute(each) for tag in _values(context) if tag.name == "style" for each in tag.children}


def _attribute(item: Tag) -> str:
    """It may be written with its type, as "attr/x" or "android:attr/x", and with the app's own package."""
    package, _, name = item.get("name").lstrip("@?*").replace("attr/", "").rpartition(":")
    return f"android:{name}" if package == "android" else name


def name_in(reference: str) -> str:
    """One of Android's own styles keeps the prefix "android:"."""
    name = reference.strip().lstrip("@*").replace("style/", "")
    return "?" if name.startswith(("?", "{")) or "${" in name else name


def parent_of(style: Tag) -> str:
    return name_in(style.get("parent")) if "parent" in style.attributes else style.get("name").rpartition(".")[0]


def chains(context: Context, name: str) -> list[tuple[list[Tag], str]]:
    """Each way up through the variants of a style: the app's styles on it, and the library's that it ends in, or ""."""
    styles, found = defined(context), list[tuple[list[Tag], str]]()
    pending: list[tuple[list[Tag], str]] = [([], name)]
    while pending:
        chain, name = pending.pop()
        if len(chain) + len(found) > _MAX_CHAIN:
            return [([], "?")]
        if name in styles:
            pending += [([*chain, style], parent_of(style)) for style in reversed(styles[name])]
        else:
            found.append((chain, name))
    return found


def is_shadowed(context: Context, style: Tag) -> bool:
    """Whether no device may get this variant, for another of the same qualifiers or for a version that all have."""
    own = resources.folder_of(style.path)
    others = [each for each in defined(context)[style.get("name")] if each.path != style.path]
    folders = [resources.folder_of(each.path) for each in others]
    levels = [level for folder in folders if (level := _level_of(folder)) > _level_of(own)]
    is_plain = own == "values" or _level_of(own)
    return own in folders or bool(is_plain and levels and min(levels) <= context.level(style.path, "minSdk"))


def _level_of(folder: str) -> int:
    """Where that is its only qualifier."""
    return int(level) if (level := folder.removeprefix("values-v")).isdecimal() else 0


def item(chain: list[Tag], *names: str) -> Tag | None:
    """The one that counts."""
    return next((each for style in chain for each in style.children if _attribute(each) in names), None)
