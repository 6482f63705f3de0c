import re
from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import LITERAL
from crashguard.code.names.generics import BOXES
from crashguard.findings.changed_code import Code, select
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, WARNING, Fault, Place, Rule, Severity
from crashguard.rules.shared import json_models
from crashguard.rules.shared.compose import is_marked
from crashguard.rules.shared.saved_types import fields, simple
from crashguard.rules.storage.shared import keep_rules
from crashguard.source.change import FileChange
from crashguard.symbols import Class, Member, Type

_BY_NAME = ("getDeclaredField", "getField", "getDeclaredMethod", "getMethod")
_GSON, _SCALARS = "GsonConverterFactory", "ScalarsConverterFactory"
_WORDS = ("fromJson", "forName", "retrofit2.http", *_BY_NAME)
_MAX_FILES = 60
type _Break = tuple[int, str, str, Severity]  # the line, the class, and what happens to it


def find(context: Context) -> Iterator[Fault]:
    causes = _causes(context.latest)
    if causes:
        files = [Code(context, path) for path in context.app.users(_WORDS)[:_MAX_FILES]]
    else:
        sides = [(file, *context.side(file)) for file in context.change.code_files]
        files = [
            Code(context, path, select(context, file))
            for file, path, source in sides
            if source.is_code and any(word in source.text for word in _WORDS) and _may_concern(file)
        ]
    for code in files:
        if keep_rules.is_minified(context, code.path):
            for line, name, detail, severity in (*_parsed(code), *_looked_up(code)):
                yield Fault(name, detail, ((code.path, line), *causes), True, severity)


def _may_concern(file: FileChange) -> bool:
    added = "\n".join([file.after.lines[line] for line in file.added])
    return "retrofit2.http" in file.after.text or any(word in added for word in _WORDS)


@remembered
def _causes(context: Context) -> tuple[Place, ...]:
    """The lines that turn minification on, or take something from the keep rules."""
    found = []
    for file in context.changed("gradle", "keep rules") if context.change.revision.span.base else ():
        if file.kind == "keep rules":
            removing = (h for h in file.hunks if any(re.match(r"\s*[^#\s]", file.before.lines[i]) for i in h.old))
            found += [(file.path, hunk.new.start) for hunk in removing]
        elif file.before.text:
            found += [(file.path, i) for i in file.added if re.search(keep_rules.MINIFIES, file.after.bare_lines[i])]
    return tuple(found)


def _parsed(code: Code) -> Iterator[_Break]:
    for call in code.calls(json_models.GSON, "fromJson"):
        # What one build both writes and reads has the same short names on both sides.
        is_own = any(use.is_on(json_models.GSON) for use in code.flow.uses_named("toJson"))
        yield from _renamed(code, call.line, json_models.asked_for(call), HINT if is_own else WARNING)
    for line, method in json_models.responses(code):
        found = list(_renamed(code, line, method.type, WARNING))
        yield from found if found and json_models.converters(code.context) - {_SCALARS} == {_GSON} else ()


def _renamed(code: Code, line: int, known: Type | None, severity: Severity) -> Iterator[_Break]:
    for model in json_models.reached_from(code.program, known):
        bare = [field for field in fields(code.program, model.name) if _is_read_by_name(code, field)]
        if bare and not _has_own_adapter(model) and not keep_rules.is_kept(code.context, model):
            detail = f"Gson fills `{simple(model.name)}.{bare[0].name}` by its name, which R8 changes, so it stays null"
            yield line, model.name, detail, severity
            return


def _is_read_by_name(code: Code, field: Member) -> bool:
    if not field.type or field.type.name in BOXES or "delegated" in field.modifiers:
        return False
    marks = {each.name for each in field.annotations}
    return marks.isdisjoint(("SerializedName", "Keep")) and not keep_rules.keeps_marked(code.context, marks)


def _has_own_adapter(model: Class) -> bool:
    return is_marked(model, "JsonAdapter", "JsonClass", "Serializable")


def _looked_up(code: Code) -> Iterator[_Break]:
    """R8 follows a constant name where it knows the class, and nothing else."""
    for call in code.calls("java.lang.Class", *_BY_NAME, "forName"):
        if not call.arguments or call.is_caught("java.lang.NoSuchFieldException", "java.lang.NoSuchMethodException"):
            continue
        if call.name == "forName":
            yield from _computed_class(code, call)
            continue
        holder, name = call.receiver, call.arguments[0].constant
        owner = holder.type.arguments[0].name if holder and holder.type and holder.type.arguments else ""
        known = code.program.find_class(owner) if owner and code.program.home_of(owner) else None
        if not known or not holder or (holder.form == LITERAL and name is not None):
            continue
        members = code.program.members(owner, name) if isinstance(name, str) else ()
        is_apps = name is None or (members and all(each.key and not is_marked(each, "Keep") for each in members))
        if is_apps and not keep_rules.is_kept(code.context, known, str(name)):
            yield call.line, owner, f"`{call.name}` looks in `{simple(owner)}` for a name that R8 changes", WARNING


def _computed_class(code: Code, call: Use) -> Iterator[_Break]:
    name = call.arguments[0].defined
    start = next((each.constant for each in name.ingredients() if each.constant is not None), None)
    if name.form not in ("+", "template") or name.constant is not None or not isinstance(start, str):
        return
    root = ".".join(code.flow.names.summary.package.split(".")[:2])
    is_exposed = start.startswith(f"{root}.") and not call.is_caught("java.lang.ClassNotFoundException")
    if is_exposed and not keep_rules.may_keep_under(code.context, start):
        yield call.line, start, f"A class under `{start}` is loaded by a computed name, which R8 changes", WARNING


RULE = Rule(
    name="broken-by-r8",
    severity="warning",
    exception="NullPointerException or ReflectiveOperationException",
    about="In an app that is minified, Gson or reflection relies on a name that no rule or annotation keeps; or a "
    "change removes that rule, or turns minification on. Only release builds fail.",
    cure="Add @SerializedName, @Keep or a keep rule.",
    in_app=find,
)
