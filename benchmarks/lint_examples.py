"""Which examples in the documentation of Android Lint's crash checks are reported, on a line that Lint marks.

python benchmarks/lint_examples.py CLONE [CHECK ...]

CLONE is a clone of googlesamples/android-custom-lint-rules. The checks, and the rules that may answer each, are read
from the table in docs/lint.md. Naming checks prints what is found in their examples.
"""

import argparse
import html
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from crashguard.assessment.scan.run import list_files, scan
from crashguard.git.repository import repository_at
from crashguard.rules import all_rules
from crashguard.settings import Settings

TABLE = Path(__file__).parent.parent / "docs" / "lint.md"
MAIN = "app/src/main"
LEVELS = {"minSdk": 21, "targetSdk": 35}  # unless the example says otherwise


def listed_checks():
    rows = re.findall(r"(?m)^\| (\w+) \|([^|]*)\|.*\|$", TABLE.read_text("utf-8"))
    return {check: re.findall(r"`([\w-]+)`", rules) for check, rules in rows if check != "Check"}


def read_example(clone, check):
    """Its files by path, and the places that Lint marks. A mark on a whole file has the line 0."""
    page = subprocess.run(
        ["git", "-C", clone, "show", f"HEAD:docs/checks/{check}.md.html"], capture_output=True, text=True, check=True
    ).stdout
    example = page.partition("(##) Example")[2].partition("\n(##)")[0]
    blocks = re.findall(r"(?ms)^(?:`([^`\n]+)`:\n)?~{5,}[^\n]*\n(.*?)^~{5,}$", example)
    files, marks = {place_of(path): html.unescape(text) for path, text in blocks[1:]}, set()
    pattern = rf"(?ms)^(\S+?):(?:(\d+):)?(?:Error|Warning|Hint):.*?\[{check}\]\n([^\n]*)"
    for written, number, quoted in re.findall(pattern, html.unescape(blocks[0][1])):
        path = place_of(written)
        marks |= {(path, line) for line in marked_lines(files.get(path, ""), int(number or 0), quoted.strip())}
    return files, marks


def marked_lines(text, number, quoted):
    """A mark on a start tag covers all of its lines."""
    lines = ["", *map(str.strip, text.split("\n"))]
    if quoted not in lines[number : number + 1] and quoted in lines[number - 1 : number]:
        number -= 1  # the pages leave out an empty first line
    last = number
    while quoted.startswith("<") and last + 1 < len(lines) and ">" not in lines[last]:
        last += 1
    return range(number, last + 1)


def place_of(path):
    """Where a Gradle project keeps the file."""
    if path.endswith((".java", ".kt")):
        return f"{MAIN}/java/" + re.sub(r"^(?:.*/)?src/(?:main/(?:java/|kotlin/)?)?", "", path)
    if path.endswith("AndroidManifest.xml"):
        return f"{MAIN}/AndroidManifest.xml"
    return f"{MAIN}/res/{'/'.join(path.split('/')[-2:])}" if path.endswith(".xml") else f"app/{path}"


def with_build(files):
    stated = "\n".join(text for path, text in files.items() if ".gradle" in path or path.endswith("Manifest.xml"))
    found = {which: re.search(rf"{which}(?:Version)?\W+(\d+)", stated) for which in LEVELS}
    levels = "".join(f"    {which} = {own[1] if own else LEVELS[which]}\n" for which, own in found.items())
    script = next((path for path in files if path.startswith("app/build.gradle")), "app/build.gradle")
    build = f'\nandroid {{\n  defaultConfig {{\n    applicationId = "example"\n{levels}  }}\n}}\n'
    return files | {script: files.get(script, "") + build}


def findings_in(files, rules):
    """Of these rules alone, since a line shows only one warning or hint, and some of Lint's lines have two faults."""
    with tempfile.TemporaryDirectory() as folder:
        for path, text in files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(text, "utf-8")
        subprocess.run(["git", "init", "-q", folder], check=True)
        repo = repository_at(folder)
        found = scan(repo, Settings(ignore_rules=tuple(all_rules().keys() - rules)), list_files(repo, None), [""])
    return [*found.findings, *found.hints]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("checks", nargs="*", metavar="CHECK")
    options, listed, verdicts = parser.parse_args(), listed_checks(), Counter()
    for check in options.checks or listed:
        files, marks = read_example(options.clone, check)
        own = findings_in(with_build(files), listed[check])
        on_mark = [finding for finding in own if {(finding.path, finding.line), (finding.path, 0)} & marks]
        verdict = on_mark[0].severity if on_mark else "elsewhere" if own else "missed"
        verdicts[verdict] += 1
        print(f"{check:42}{verdict:10}{(on_mark or own)[0].rule if own else ''}")
        for finding in own if options.checks else ():
            print(f"    {finding.path}:{finding.line} {finding.severity} {finding.rule}: {finding.message}")
    total, findings = verdicts.total(), verdicts["error"] + verdicts["warning"]
    reported = findings + verdicts["hint"]
    print(f"{reported} of {total} reported ({reported / total:.0%}): {findings} findings and {verdicts['hint']} hints")


if __name__ == "__main__":
    main()
