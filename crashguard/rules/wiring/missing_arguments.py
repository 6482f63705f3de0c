from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import branches, deciding
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.life import life_of
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.rules.shared.widening import whole_if_changed

_SHOWS = ("add", "replace", "show", "showNow")


def find(code: Code) -> Iterator[Claim]:
    for made in whole_if_changed(code, "etArguments(", "arguments =").named(CONSTRUCTOR):
        name = made.result.type_name
        if made.receiver or made.arguments or not made.result.uses or not code.program.is_a(name or "?", *FRAGMENTS):
            continue
        if (
            all(map(_leaves_bare, made.result.uses))
            and any(map(_hands_over, made.result.uses))
            and (method := _needs_arguments(code, name))
        ):
            yield made, f"`{made.title}` is made without arguments, and needs them in {method}"


def _leaves_bare(use: Use) -> bool:
    is_platforms = use.member is not None and not use.member.key and use.kind == CALL
    return _hands_over(use) or (
        is_platforms and use.name not in ("setArguments", "to") and use.is_on(*FRAGMENTS, "kotlin")
    )


def _hands_over(use: Use) -> bool:
    """To a fragment manager: at once, or from a factory or a pager's adapter."""
    if use.name == "return":
        return bool(use.function and use.function.name in ("getItem", "createFragment"))
    return (
        use.name in _SHOWS
        and use.member is not None
        and use.member.owner.startswith(("androidx.fragment", "android.app"))
    )


@remembered
def _needs_arguments(code: Code, name: str) -> str:
    home = code.program.home_of(name)
    if not home or "rguments" not in code.context.app.source(home.path).text:
        return ""
    own = Code(code.context, home.path)
    life = life_of(own, name)
    sets = (use for file in life.files("rguments") for use in Code(code.context, file.path).named("setArguments"))
    if any(use.is_on_this for use in sets):
        return ""
    needs = [
        *own.named("requireArguments"),
        *(use for _, use in dereferenced(own, [u for u in own.named("getArguments") if u.is_on_this])),
    ]
    for use in needs:
        for moment in life.moments(use):
            is_plain = not any(branches(each) or any(deciding(each)) for each in moment.path)
            if is_plain and not moment.wait and stages.BUILT < moment.stage.rank <= stages.RESUMED:
                return moment.title
    return ""


RULE = Rule(
    name="missing-arguments",
    severity="warning",
    exception="IllegalStateException or NullPointerException",
    about="A fragment is made and shown without arguments, and insists on them as it starts.",
    cure="Set its arguments, or make it with its factory.",
    in_code=find,
)
