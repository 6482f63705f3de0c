"""The share of calls on an explicit receiver that resolve, in Java and in Kotlin.

python benchmarks/resolution.py CLONE[@COMMIT] ...

A call that does not resolve is left out only if an import shows that it may belong to a library without facts: its
receiver is of that library's class or of a subclass, or comes from such a call, or it names that library's function.
A class counts as ours to know if its package has facts, or lies within one of the app's: generated code too.
"""

import argparse
import gc
from collections import Counter
from contextlib import closing

from crashguard.assessment.scan.parts import Scanner, divide
from crashguard.assessment.scan.run import list_files
from crashguard.facts import platform
from crashguard.git.repository import repository_at
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.settings import Settings
from crashguard.source.app import Apps

RESOLVED, MISSED, LEFT_OUT = "resolved", "missed", "left out"
MAX_DEPTH = 40


class Libraries:
    """Those that the app uses and that we have no facts for."""

    def __init__(self, app, paths):
        summaries = [app.program.files.summary(path) for path in paths]
        packages = {summary.package for summary in summaries} | {module.namespace for module in app.project.modules}
        self._own = tuple(f"{package}." for package in packages if package)
        self._own_names = {name.rpartition(".")[2] for summary in summaries for name in summary.classes}

    def holds(self, name):
        """Of a qualified class or function."""
        parts = name.split(".")
        first = next((place for place, part in enumerate(parts) if part[:1].isupper()), len(parts) - 1)
        package = ".".join(parts[:first])
        if not package or name.startswith(("?", *self._own)):
            return False
        return not platform.has_package(package) and not platform.find_class(".".join(parts[: first + 1]))

    def _may_import(self, name, file):
        if name in file.names.imports:
            return any(map(self.holds, file.names.imports[name]))
        is_nobodys = name[:1].isupper() and name not in self._own_names and not platform.classes_named(name)
        return is_nobodys and any(self.holds(f"{package}.{name}") for package in file.names.wildcards)

    def _has_class(self, name, file):
        return any(
            self._may_import(each[1:].partition(".")[0], file) if each[0] == "?" else self.holds(each)
            for each in file.program.ancestors(name)
        )

    def explains(self, use, depth=0):
        """Why a use does not resolve."""
        if use.member or depth > MAX_DEPTH:
            return False
        if use.receiver and self._gives(use.receiver, use, depth + 1):
            return True
        if use.name == "<init>":
            return bool(use.result.type) and self._has_class(use.result.type_name, use.file)
        if (use.file.is_kotlin or not use.explicit) and self._may_import(use.name, use.file):
            return True
        return not use.explicit and any(
            self._has_class(scope.owner, use.file) if scope.kind in ("class", "object") else self._runs(scope, depth)
            for scope in use.scope
            if scope.kind in ("class", "object") or (scope.kind == "lambda" and use.file.is_kotlin)
        )

    def _runs(self, scope, depth):
        return any(self.explains(call, depth + 10) for call in scope.calls)

    def _gives(self, value, use, depth):
        if value.type and value.type_name != "?":
            return self._has_class(value.type_name, use.file)
        if depth > MAX_DEPTH:
            return False
        if value.origin:
            return self.explains(value.origin, depth)
        takers = (scope for scope in use.scope if any(each.key == value.key for each in scope.parameters))
        return any(self._runs(scope, depth) for scope in takers) or any(
            self._gives(operand, use, depth + 1) for operand in value.operands
        )


def count_calls(clone, commit, misses):
    repo, counts = repository_at(clone), Counter()
    with closing(Scanner(repo, Settings(), list_files(repo, commit or "HEAD"), None)) as scanner:
        paths = [path for path in scanner.own_paths() if path.endswith(CODE_SUFFIXES)]
        libraries = Libraries(Apps(scanner.reader).of(scanner.adding(())), paths)
        for share in (part for part in divide(paths) if not part.across):
            app = Apps(scanner.reader).of(change := scanner.adding(share.paths))
            for file in change.code_files:
                flow = app.flow(file.path)
                uses = [use for index in range(len(flow.syntax.all_definitions)) for use in flow.function(index).uses]
                for use in (use for use in uses if use.kind == "call" and use.explicit):
                    verdict = RESOLVED if use.member else LEFT_OUT if libraries.explains(use) else MISSED
                    counts[file.kind, verdict] += 1
                    if misses and verdict == misses:
                        print(f"{file.path}:{use.line + 1}: {use.name}: {file.after.lines[use.line].strip()[:100]}")
    return counts


def print_rows(name, counts):
    for language in ("java", "kotlin"):
        resolved, missed, left_out = (counts[language, verdict] for verdict in (RESOLVED, MISSED, LEFT_OUT))
        if resolved + missed:
            calls = resolved + missed + left_out
            shares = f"{resolved / (resolved + missed):.1%} | {left_out / calls:.1%} | {resolved / calls:.1%}"
            print(f"| {name} | {language.title()} | {calls:,} | {shares} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", help="they are only read")
    parser.add_argument("--list", choices=(MISSED, LEFT_OUT), help="print each such call")
    options, total = parser.parse_args(), Counter()
    gc.set_threshold(100_000)
    print("| App | Language | Calls | Resolved, of those kept | Left out | Resolved, of all |\n" + "| --- " * 6 + "|")
    for argument in options.clones:
        clone, _, commit = argument.partition("@")
        print_rows(clone, counts := count_calls(clone, commit, options.list))
        total += counts
    print_rows("All", total)


if __name__ == "__main__":
    main()
