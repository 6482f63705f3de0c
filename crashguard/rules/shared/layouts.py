"""The views that a layout holds, with those of the layouts that it includes."""

from xml.parsers import expat

from crashguard.code.names.program import Program
from crashguard.facts import platform
from crashguard.findings.context import remembered
from crashguard.source.app import App

_MAX_DEPTH = 6
_NO_VIEWS = ("layout", "merge")


class View:
    """`parent` is the tag around it, and empty where that is up to whoever inflates the layout."""

    __slots__ = ("attributes", "id", "parent", "path", "tag")

    def __init__(self, tag: str, id: str, parent: str, path: str, attributes: dict[str, str]) -> None:
        self.tag, self.id, self.parent, self.path, self.attributes = tag, id, parent, path, attributes

    @property
    def place(self) -> str:
        return "/".join(self.path.split("/")[-2:])


def variants(app: App, layout: str) -> list[str]:
    return [path for path in app.named(layout, ".xml") if "/layout" in path]


@remembered
def views(app: App, layout: str, depth: int = 0) -> list[View]:
    """Of all its variants. A part that cannot be read is a view with the tag "?"."""
    paths = variants(app, layout) if depth < _MAX_DEPTH else []
    found = [each for path in paths for view in _written(app, path) for each in _expanded(app, view, depth)]
    return found or [View("?", "", "", layout, {})]


def _expanded(app: App, view: View, depth: int) -> list[View]:
    named = [text[8:] for key, text in view.attributes.items() if text[:8] == "@layout/" and key[:6] != "tools:"]
    inner = [each for layout in named for each in views(app, layout, depth + 1)]
    if view.tag != "include":  # a stub's, or a header's
        inflated = _id(view.attributes.get("android:inflatedId", ""))
        return [view, *inner, *([View("", inflated, "", view.path, {})] if inflated else [])]
    roots = [View(each.tag, view.id, view.parent, view.path, {}) for each in inner if not each.parent and view.id]
    # Of the several roots of a <merge>, none gets the id.
    return [*(roots if len(roots) == 1 else [View("", view.id, "", view.path, {})]), *inner]


def _written(app: App, path: str) -> list[View]:
    found: list[View] = []
    around = [""]

    def start(tag: str, attributes: dict[str, str]) -> None:
        tag = attributes.get("class", "") if tag == "view" else tag
        if tag not in (*_NO_VIEWS, "data", "variable", "import"):
            found.append(View(tag, _id(attributes.get("android:id", "")), around[-1], path, attributes))
        around.append("" if tag in _NO_VIEWS else tag)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: around.pop()
    try:
        parser.Parse(app.source(path).text, True)
    except expat.ExpatError:
        return [View("?", "", "", path, {})]
    return found


def _id(written: str) -> str:
    return "" if "android:" in written else written.rpartition("/")[2].replace(".", "_")


def class_of(program: Program, tag: str) -> str:
    """Empty unless all its supertypes are known."""
    names = (
        [tag.replace("$", ".")] if "." in tag else [f"android.{each}.{tag}" for each in ("widget", "view", "webkit")]
    )
    known = next(filter(None, map(program.find_class if "." in tag else platform.find_class, names)), None)
    return known.name if known and program.is_known(known.name) else ""


def inflated_as(tag: str) -> list[str]:
    """The subclasses that AppCompat and Material inflate in place of the platform's widgets."""
    simple = (f"AppCompat{tag}", f"Material{tag}") if "." not in tag else ()
    return [name for each in simple for name in platform.classes_named(each)]
