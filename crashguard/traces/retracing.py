"""Undoes R8: the names, the lines and the inlined frames of a trace as the source has them."""

import re
from collections.abc import Sequence

from crashguard.traces.mapping import MappedClass, Mapping, Position, Range
from crashguard.traces.stack import Frame, Thrown, Trace

_MAP_ID = "r8-map-id-"
_NAME = re.compile(r"[A-Za-z_$][\w$]*+(?:\.[A-Za-z_$][\w$]*+)*+")
_SIGNATURE = re.compile(r"'[^' ]+ [^']+'|[\w$.]+ cannot be cast to [\w$.]+")


def retrace(trace: Trace, mapping: Mapping) -> Trace:
    """A frame that may stand for several methods becomes the first, and `readings` has the others."""
    if not trace.causes:
        return trace
    readings: dict[Frame, Sequence[Frame]] = {}
    causes = [_retraced(thrown, mapping, readings) for thrown in trace.causes]
    return trace.caused_by(causes)._replace(readings=readings).printed()


def is_of_another_build(trace: Trace, mapping: Mapping) -> bool:
    """R8 can put the mapping's id in place of each file's name."""
    builds = {frame.file[len(_MAP_ID) :] for frame in trace.frames if frame.file.startswith(_MAP_ID)}
    return any(not build.startswith(mapping.build) and not mapping.build.startswith(build) for build in builds)


def _retraced(thrown: Thrown, mapping: Mapping, readings: dict[Frame, Sequence[Frame]]) -> Thrown:
    exception = mapped.name if (mapped := mapping.get(thrown.exception)) else thrown.exception
    frames: list[Frame] = []
    in_outline = None
    for depth, frame in enumerate(thrown.frames):
        owner, line = mapping.get(frame.owner), frame.line
        if not owner:
            frames.append(frame)
            continue
        ranges = _ranges(owner, frame.function, line)
        if any(lines.is_outline for lines in owner.methods.get(frame.function, ())) and ranges:
            in_outline = line
            continue
        if in_outline is not None and ranges and in_outline in ranges[0].outline_lines:
            line = ranges[0].outline_lines[in_outline]
            ranges = _ranges(owner, frame.function, line)
        in_outline = None
        stacks = [_stack(lines, line, mapping, 0 if depth else lines.dropped.get(exception, 0)) for lines in ranges]
        stacks = [list(stack) for stack in dict.fromkeys(map(tuple, stacks)) if stack]
        if not ranges:
            stacks = [[frame._replace(owner=owner.name, file=_file(owner.name, mapping))]]
        if len(stacks) > 1:
            readings[stacks[0][0]] = [stack[0] for stack in stacks[1:]]
        frames += stacks[0] if stacks else []
    return Thrown(exception, _message(thrown.message, mapping), frames)


def _ranges(owner: MappedClass, method: str, line: int | None) -> list[Range]:
    """Those that hold the line; failing that, those that have no lines; failing that, any."""
    ranges = owner.methods.get(method, [])
    holding = [lines for lines in ranges if lines.lines and (line or 0) in lines.lines]
    return holding or [lines for lines in ranges if not lines.lines and line] or ranges


def _stack(lines: Range, line: int | None, mapping: Mapping, dropped: int) -> list[Frame]:
    is_known = lines.lines is None or (line or 0) in lines.lines
    positions = lines.positions[dropped:] if is_known else lines.positions[-1:]
    return [
        Frame(at.owner, at.name, _file(at.owner, mapping), (_line(lines, at, line) or None) if is_known else None)
        for at in positions
        if not at.is_synthesized
    ]


def _file(owner: str, mapping: Mapping) -> str:
    """Where the mapping does not say, the guess that R8's own tool makes."""
    return mapping.file_of(owner) or f"{owner.rpartition('.')[2].partition('$')[0]}.java"


def _line(lines: Range, position: Position, line: int | None) -> int | None:
    if position.first is None:
        return line
    if lines.lines and line and position.last and position.last - position.first == len(lines.lines) - 1:
        return position.first + line - lines.lines.start
    return position.first


def _message(message: str, mapping: Mapping) -> str:
    """A word with no dot is a class only where Android prints one: else `a` in a sentence would be."""
    signatures = [range(*found.span()) for found in _SIGNATURE.finditer(message)]

    def original(found: re.Match[str]) -> str:
        name = found[0]
        is_signature = any(found.start() in span for span in signatures) and name not in ("be", "to")
        if (is_signature or "." in name) and (mapped := mapping.get(name)) and message[found.end() :][:1] != "(":
            return mapped.name
        owner, _, member = name.rpartition(".")
        if not (is_signature or "." in owner) or not (mapped := mapping.get(owner)):
            return name
        if not message.startswith("(", found.end()):
            return f"{mapped.name}.{mapped.fields.get(member, member)}"
        listed = _NAME.sub(
            lambda kind: known.name if (known := mapping.get(kind[0])) else kind[0],
            message[found.end() + 1 :].partition(")")[0].replace(" ", ""),
        )
        methods = [lines.positions[-1] for lines in mapped.methods.get(member, ())]
        names = {method.name for method in methods if method.parameters == listed} or {m.name for m in methods}
        return f"{mapped.name}.{names.pop() if len(names) == 1 else member}"

    return _NAME.sub(original, message)
