from argparse import SUPPRESS, ArgumentParser, Namespace

from crashguard import terminal
from crashguard.cli import options
from crashguard.cli.program import DONE, GATE_TRIPPED
from crashguard.github.event import checkout_for, read_event
from crashguard.github.posts import Posts, posts_for
from crashguard.github.preparing import prepare
from crashguard.github.publishing import publish
from crashguard.github.review import review
from crashguard.github.runner import append_to, report_to_runner


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="print what would be posted, and post nothing")
    parser.add_argument("--label", metavar="NAME", help="keep this label on the request while its risk is high")
    parser.add_argument("--no-comment", action="store_true", help="write no comment")
    parser.add_argument("--comment-author", metavar="LOGIN", help="whom the token posts as, if it is a GitHub App's")
    parser.add_argument("--prepare", action="store_true", help=SUPPRESS)  # a step of the action
    options.add_pmd(parser, "when PMD is found")
    options.add_gate(parser)


def run(arguments: Namespace) -> int:
    if arguments.prepare:
        append_to("GITHUB_OUTPUT", f"java={str(prepare()).lower()}")
        return DONE
    repo = checkout_for(request := read_event())
    result = review(repo, options.settings_for(repo, arguments), request)
    report_to_runner(result)
    terminal.warn(result.verdict.assessment.missing)
    posts = posts_for(result)
    if arguments.dry_run:
        _describe(posts, arguments)
    else:
        terminal.warn(publish(request, posts, not arguments.no_comment, arguments.label, arguments.comment_author))
    return GATE_TRIPPED if result.failed else DONE


def _describe(posts: Posts, arguments: Namespace) -> None:
    print(f"\nCheck run: {posts.conclusion}, with {len(posts.annotations)} further annotations")
    if arguments.label:
        print(f"Label {arguments.label}: {'on' if posts.worth_a_label else 'off'}")
    if not arguments.no_comment:
        print(f"Comment{'' if posts.worth_a_comment else ', only in place of an earlier one'}:\n\n{posts.comment}")
