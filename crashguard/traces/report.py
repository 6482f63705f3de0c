"""What `trace` prints."""

import time
from collections.abc import Iterator

from crashguard.git.commits import Commit
from crashguard.report.document import Block, Document, Heading, Listing, Paragraph
from crashguard.report.verdict import count
from crashguard.traces.explaining import Crash, Explanation
from crashguard.traces.following import Spot
from crashguard.traces.releases import COMMIT, GIVEN, HEAD, TAG
from crashguard.traces.resolving import Located
from crashguard.traces.suspects import Lead

_SHRUNK = " If R8 shrank the app, give its mapping.txt with --mapping."
_FRAMES, _TWINS = 6, 5


def as_data(explanation: Explanation) -> dict[str, object]:
    crashes = list(map(_crash_data, explanation.crashes))
    return {"crashes": crashes, "other_traces": explanation.foreign, "missing": explanation.missing}


def _crash_data(crash: Crash) -> dict[str, object]:
    release, fate = crash.release, crash.fate
    return {
        "exception": crash.trace.exception or None,
        "message": crash.trace.message,
        "count": crash.times,
        "release": {
            "commit": release.commit,
            "name": release.name or None,
            "found_by": release.how,
            "fits": _fits(crash),
            "also_fitting": list(release.alike),
        },
        "frames": list(map(_frame_data, crash.frames)),
        "line": _spot_data(crash.spot if crash.is_exact else None),
        "today": _spot_data(fate.today if fate else None),
        "findings": [finding._asdict() for finding in crash.findings],
        "suspects": list(map(_lead_data, crash.suspects)),
        "status": _status(crash),
        "fixed_by": _lead_data(fate.fixes[0]) if fate and fate.fixes else None,
        "files_not_searched": crash.unsearched,
        "elsewhere": [twin._asdict() for twin in crash.twins],
    }


def _frame_data(located: Located) -> dict[str, object]:
    owner, function, _, _ = located.frame
    return {"path": located.path, "line": located.line, "class": owner, "function": function, "fits": located.fits}


def _spot_data(spot: Spot | None) -> dict[str, object] | None:
    return {"path": spot.path, "line": spot.row + 1, "code": _code(spot)} if spot else None


def _lead_data(lead: Lead) -> dict[str, object]:
    commit = lead.commit
    return {"commit": commit.hash, "date": _date(commit), "subject": commit.subject, "reason": lead.reason}


def _fits(crash: Crash) -> bool | None:
    verdicts = [frame.fits for frame in crash.frames if frame.fits is not None]
    return all(verdicts) if verdicts else None


def _status(crash: Crash) -> str:
    if not (fate := crash.fate):
        return "unknown"
    if fate.fixes:
        return "seems fixed"
    if fate.rewrites or not fate.today:
        return "changed"
    is_guess = crash.release.how != GIVEN and not _fits(crash) and not crash.release.name
    return "not fixed" if fate.finding_remains or not is_guess else "unknown"


def _code(spot: Spot) -> str:
    return spot.lines[spot.row].strip()[:200]


def _date(commit: Commit) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(min(commit.time, 1 << 34)))


def _titled(commit: Commit) -> str:
    return f"{commit.hash[:9]} {_date(commit)} {commit.subject[:80]}"


def as_document(explanation: Explanation) -> Document:
    crashes, foreign = explanation.crashes, explanation.foreign
    title = f"crashguard: {len(crashes)} {'crash' if len(crashes) == 1 else 'crashes'}"
    title += f", and {count(foreign, 'trace')} with no frame of this app" if foreign else ""
    return Document(title, [block for crash in crashes for block in _blocks(crash)])


def _blocks(crash: Crash) -> Iterator[Block]:
    trace, top = crash.trace, crash.frames[0].frame
    name = trace.exception.rpartition(".")[2] or "A crash"
    times = f", {crash.times:,} times" if crash.times > 1 else ""
    yield Heading(f"{name} in {top.owner.rpartition('.')[2]}.{top.function}{times}")
    yield Listing([*filter(None, [trace.message[:300]]), *map(_frame_row, crash.frames[:_FRAMES])])
    yield Paragraph(_about_release(crash))
    if spot := crash.spot:
        yield Paragraph("The crashing line:" if crash.is_exact else "The line is not known. The function:")
        yield Listing([f"{spot.path}:{spot.row + 1}", f"  {_code(spot)}"])
    for finding in crash.findings[:2]:
        is_here = spot and (finding.path, finding.line - 1) == (spot.path, spot.row)
        where = "" if is_here else f" at {finding.path.rpartition('/')[2]}:{finding.line}"
        yield Paragraph(f"Why{where} ({finding.rule}, {finding.severity}): {finding.message}")
    if crash.null and not crash.findings:
        yield Paragraph(f"No rule foresaw this. The trace shows that `{crash.null}` had no value.")
    if crash.suspects:
        yield Paragraph("Suspects, the likeliest first:" if crash.suspects[1:] else "The suspect:")
        yield Listing([row for lead in crash.suspects for row in (_titled(lead.commit), f"  {lead.reason}")])
    yield from _about_today(crash)
    if twins := crash.twins:
        yield Paragraph(f"The same fault is in {count(len(twins), 'other place')} today:")
        rows = [row for twin in twins[:_TWINS] for row in (f"{twin.path}:{twin.line}", f"  {twin.code}")]
        yield Listing(rows + [f"and {len(twins) - _TWINS} more, which --format json lists"] * (len(twins) > _TWINS))
    if crash.unsearched and crash.findings and twins:
        yield Paragraph("Only the nearest files were searched for the same fault. `crashguard scan` reads them all.")


def _frame_row(located: Located) -> str:
    frame, name = located.frame, located.path.rpartition("/")[2]
    note = " does not fit" if located.fits is False else " inlined" if frame.file == name and not located.line else ""
    place = f"{name}:{located.line}" if located.line else name
    return f"at {frame.owner.rpartition('.')[2]}.{frame.function}({place}){note if frame.line else ''}"


def _about_release(crash: Crash) -> str:
    release, fits = crash.release, _fits(crash)
    short, verdicts = release.commit[:9], [frame.fits for frame in crash.frames if frame.fits is not None]
    share = f"{sum(verdicts)} of {count(len(verdicts), 'frame')}"
    if fits is None:
        source = release.name or f"today's source ({short})"
        return f"Read in {source}, as no frame has a line to check a release by.{_SHRUNK * _seems_shrunk(crash)}"
    if release.how == GIVEN:
        doubt = f" Its source fits only {share}, so this may be another release: try without --at."
        return f"Release: {release.name}.{'' if fits else doubt}"
    if release.how == HEAD and not any(verdicts):
        return f"No version fits the lines of the frames, so today's source is read by their functions.{_SHRUNK}"
    if not fits:
        closest = release.name or f"commit {short}"
        return f"No version fits every frame. The closest is {closest}, which fits {share}; name the release with --at."
    if release.how == TAG:
        alike = release.alike
        names = " and ".join(alike) if len(alike) < 3 else f"{len(alike)} other tags, from {alike[-1]} to {alike[0]}"
        also = f" So {'does that' if len(alike) == 1 else 'do those'} of {names}." if alike else ""
        return f"Release: {release.name}, whose source fits the frames.{also}"
    return f"No tag fits the frames, but commit {short} does." if release.how == COMMIT else f"Read at {short}."


def _seems_shrunk(crash: Crash) -> bool:
    return any(located.frame.line and not located.line for located in crash.frames)


def _about_today(crash: Crash) -> Iterator[Block]:
    if not (fate := crash.fate) or not crash.spot:
        return
    what = "line" if crash.is_exact else "function"
    if fate.fixes:
        yield Paragraph("It seems to be fixed:")
        yield Listing([_titled(fate.fixes[0].commit), f"  {fate.fixes[0].reason}"])
    elif fate.rewrites:
        yield Paragraph(f"The {what} has been changed since, but nothing shows that this fixed it:")
        yield Listing([_titled(fate.rewrites[0])])
    elif _status(crash) == "unknown":
        yield Paragraph("Without the release, nothing shows whether it has been fixed.")
    elif fate.today:
        remains = ", and the finding is still there" if fate.finding_remains else ""
        older = " A fix may lie between the tags that fit, so name the release with --at if you know it."
        yield Paragraph(
            f"No later commit seems to fix it{remains}.{older if crash.release.alike and not remains else ''}"
        )
    if not (today := fate.today):
        yield Paragraph(f"The {what} is gone today.")
    elif (today.path, today.row, _code(today)) == (crash.spot.path, crash.spot.row, _code(crash.spot)):
        yield Paragraph(f"The {what} is in the same place today.")
    else:
        yield Paragraph(f"The {what} today:")
        yield Listing([f"{today.path}:{today.row + 1}", f"  {_code(today)}"])
