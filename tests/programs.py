"""Small programs for the engine, held in memory. A test asks about the argument of each call of `probe`."""

from crashguard.code.flow.analysis import Analysis
from crashguard.code.names.summary import Summary, summarise
from crashguard.code.syntax.parsing import parse


class Files:
    def __init__(self, texts, layouts=None):
        self._trees = {
            path: parse(text, "java" if path.endswith(".java") else "kotlin") for path, text in texts.items()
        }
        self._summaries = {path: Summary(*summarise(self._trees[path], text).as_row()) for path, text in texts.items()}
        self._layouts = layouts or {}

    def code_named(self, stem):
        return [path for path in self._trees if path.rpartition("/")[2].partition(".")[0] == stem]

    def kotlin_in(self, package, near):
        return [path for path in self._trees if path.endswith(".kt")]

    def summary(self, path):
        return self._summaries[path]

    def syntax(self, path):
        return self._trees[path]

    def layout_views(self, name):
        return self._layouts.get(name, [])


def uses(texts, layouts=None):
    """Of the first file."""
    flow = Analysis(Files(texts, layouts)).file(next(iter(texts)))
    return [use for index in range(len(flow.syntax.all_definitions)) for use in flow.function(index).uses]


def probes(texts, layouts=None):
    return [use for use in uses(texts, layouts) if use.name == "probe"]


def kotlin(body, members="", base="Fragment()", **others):
    text = f"package x\nclass A : {base} {{\n{members}\nfun f(s: String?, v: Any, c: Context) {{\n{body}\n}}\n}}\n"
    return {"A.kt": text} | {name.replace("_", "."): text for name, text in others.items()}


def java(body, members="", base="Fragment", **others):
    text = (
        f"package x;\nclass A extends {base} {{\n{members}\nvoid f(String s, Object v, Context c) {{\n{body}\n}}\n}}\n"
    )
    return {"A.java": text} | {name.replace("_", "."): text for name, text in others.items()}
