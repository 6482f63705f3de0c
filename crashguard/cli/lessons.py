from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from crashguard import terminal
from crashguard.assessment.scan.parts import Scanner
from crashguard.assessment.scan.run import list_files
from crashguard.cli.output import show
from crashguard.cli.program import DONE
from crashguard.errors import UserError
from crashguard.findings.lessons import KINDS, Lesson, Symbol
from crashguard.findings.locating import checked
from crashguard.findings.rule import HINT, WARNING
from crashguard.git.commits import resolve
from crashguard.git.repository import Repository, current_repository
from crashguard.model.file import load_lessons
from crashguard.model.lessons import lesson_data, lesson_from
from crashguard.model.own_file import OwnFile, open_own, own_path
from crashguard.report.document import Document, Paragraph
from crashguard.report.lessons import lessons_table
from crashguard.settings import Settings, load_settings
from crashguard.source.app import App

_NONE = "There are none. `crashguard train` learns them from crash fixes, and `crashguard lessons add` takes your own."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=("text", "json", "markdown"), default="text")
    parser.set_defaults(action=_list, html=None)
    actions = parser.add_subparsers(metavar="ACTION", help="default: list them")
    add = actions.add_parser("add", help="state a fact about a function or field")
    add.set_defaults(action=_add)
    add.add_argument("kind", type=str.lower, choices=KINDS)
    add.add_argument("symbol", metavar="SYMBOL", help="Class.member, with or without its package")
    add.add_argument("--exception", metavar="CLASS", help="what it throws")
    add.add_argument("--callback", metavar="NAME", help="in which the field is unset")
    add.add_argument("--on", metavar="SYMBOL", help="only where the receiver comes from this field or function")
    add.add_argument("--key", help="only where the first argument is this string or resource")
    add.add_argument("--fix", metavar="REV", help="the commit that findings are to cite")
    add.add_argument("--tier", type=str.lower, choices=(WARNING, HINT), default=WARNING)
    delete = actions.add_parser("delete", help="delete lessons, so that `train` does not learn them again")
    delete.set_defaults(action=_delete)
    delete.add_argument("which", nargs="+", metavar="NUMBER|SYMBOL", help="as they are listed")


def run(arguments: Namespace) -> int:
    repo = current_repository()
    arguments.action(arguments, repo, load_settings(repo))
    return DONE


@contextmanager
def _app(repo: Repository, settings: Settings) -> Iterator[App]:
    with closing(Scanner(repo, settings, list_files(repo, None), None)) as scanner:
        yield scanner.app


def _list(arguments: Namespace, repo: Repository, settings: Settings) -> None:
    lessons, slips = load_lessons(repo, settings), dict[int, str]()
    if lessons:
        with _app(repo, settings) as app:
            slips = {n: slip for n, lesson in enumerate(lessons, 1) if (slip := _slip(app, lesson))}
    data = [lesson_data(lesson) | {"problem": slips.get(n)} for n, lesson in enumerate(lessons, 1)]
    show(arguments, Document("Lessons", [lessons_table(lessons) if lessons else Paragraph(_NONE)]), {"lessons": data})
    terminal.warn([f"lesson {number}: {slip}" for number, slip in slips.items()])


def _slip(app: App, lesson: Lesson) -> str | None:
    try:
        checked(app, lesson)
    except UserError as error:
        return str(error)
    return None


def _editable(repo: Repository, settings: Settings) -> OwnFile:
    if repo.bare:
        raise UserError("a bare repository has no model file to edit; run this in a working tree")
    return open_own(own_path(repo, settings))


def _add(arguments: Namespace, repo: Repository, settings: Settings) -> None:
    file = _editable(repo, settings)
    entry = {key: getattr(arguments, key) for key in Lesson._fields if key in arguments}
    try:
        lesson = lesson_from(entry | {"fixes": [resolve(repo, arguments.fix)[:12]] if arguments.fix else []})
    except ValueError as error:
        raise UserError(f"cannot add that lesson: {error}; see `crashguard lessons add --help`") from None
    with _app(repo, settings) as app:
        lesson = checked(app, lesson)
    file.write(file.book.adding(lesson))
    print(f"Added as a {lesson.tier}: {lesson.text}.\nCommit {file.path} for your team and the pull-request bot.")


def _delete(arguments: Namespace, repo: Repository, settings: Settings) -> None:
    file = _editable(repo, settings)
    book, gone = file.book, dict[Lesson, None]()
    for which in arguments.which:
        if not (named := [each for number, each in enumerate(book.lessons, 1) if _is_named(which, number, each)]):
            raise UserError(f"there is no lesson {which}; `crashguard lessons` lists them")
        gone |= dict.fromkeys(named)
    file.write(book.without(gone))
    print(*(f"Deleted: {lesson.text}." for lesson in gone), sep="\n")


def _is_named(which: str, number: int, lesson: Lesson) -> bool:
    symbol, written = Symbol.of(lesson.symbol), "." + which.strip().replace("#", ".").removesuffix("()")
    names = (
        f".{symbol.owner}.{name}{end}" for name in symbol.spellings | {symbol.name} for end in ("", symbol.signature)
    )
    return which == str(number) or any(name.endswith(written) for name in names)
