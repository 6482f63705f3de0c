"""What `inspect` and `grade` say of the checks that need no device."""

from collections.abc import Iterator, Sequence

from crashguard.appq.built.apk.checks import Checks
from crashguard.appq.built.apk.faults import Fault
from crashguard.appq.built.apk.update import Update
from crashguard.report.document import Block, Heading, Listing, Paragraph, Table

_SHOWN = 20


def headline(checks: Checks, says_none: bool = True) -> list[str]:
    parts = ["no certain crash"] if says_none and not checks.crashes else []
    if count := len(checks.crashes):
        new = "" if checks.new is None else f" ({len(checks.new) or 'none'} new)"
        parts.append(f"{count} certain crash{'es' * (count > 1)}{new}")
    if checks.update:
        parts += [fault.title for fault in checks.update.faults]
        parts += [f"{len(checks.update.exported)} newly exported"] * bool(checks.update.exported)
    return parts


def crash_sections(checks: Checks) -> Iterator[Block]:
    if checks.crashes:
        yield Heading("Certain crashes")
        new = set(checks.crashes if checks.new is None else checks.new)
        ordered = sorted(checks.crashes, key=lambda fault: fault not in new)
        yield from _some(
            [f"{each.text} {each.cure}" + " The baseline has it too." * (each not in new) for each in ordered]
        )


def other_sections(checks: Checks) -> Iterator[Block]:
    if checks.update:
        yield from _update(checks.update)
    if checks.doubtful or checks.unreadable:
        yield Heading("Not certain, and not counted")
        unread = [f"{name} is encrypted, so its classes and ad libraries are unknown." for name in checks.unreadable]
        yield from _some([*unread, *map(_doubt, checks.doubtful)])


def _doubt(fault: Fault) -> str:
    return f"{fault.text.replace(' crashes ', ' may crash ').removesuffix('.')}. But {fault.doubt}."


def _some(texts: Sequence[str]) -> Iterator[Block]:
    yield from map(Paragraph, texts[:_SHOWN])
    if len(texts) > _SHOWN:
        yield Paragraph(f"--format json has {len(texts) - _SHOWN:,} more.")


def _update(update: Update) -> Iterator[Block]:
    yield Heading("As an update")
    yield from (Paragraph(f"{fault.text} {fault.cure}") for fault in update.faults)
    if update.unsigned:
        yield Paragraph(f"The signers were not compared: there is no signature on {' or '.join(update.unsigned)}.")
    if update.exported:
        yield Paragraph("Other apps can now reach:")
        lines = [f"{kind} {name}" + f", with {guard}" * bool(guard) for kind, name, guard in update.exported]
        yield Listing(lines[:_SHOWN] + [f"and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN))
    rows = [
        (part.capitalize(), f"{now / 1000:,.0f}", f"{before / 1000:,.0f}", f"{round((now - before) / 1000):+,}")
        for part, (now, before) in update.sizes.items()
        if now or before
    ]
    yield Table(("Size in kB", "This build", "Baseline", "Change"), rows)


def checks_data(checks: Checks) -> dict[str, object]:
    update, new = checks.update, set(checks.new or ())
    return {
        "certain_crashes": [
            _data(fault) | {"new": None if checks.new is None else fault in new} for fault in checks.crashes
        ],
        "doubtful": [_data(fault) | {"doubt": fault.doubt} for fault in checks.doubtful],
        "unreadable_code": list(checks.unreadable),
        "update": update
        and {
            "faults": list(map(_data, update.faults)),
            "exported": [each._asdict() | {"permission": each.permission or None} for each in update.exported],
            "sizes": {part: {"now": now, "baseline": before} for part, (now, before) in update.sizes.items()},
            "signers_compared": not update.unsigned,
        },
    }


def _data(fault: Fault) -> dict[str, object]:
    return {"kind": fault.kind, "subject": fault.subject, "text": fault.text, "cure": fault.cure}
