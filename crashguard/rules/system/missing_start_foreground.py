from collections.abc import Iterator

from crashguard.code.flow.use import JUMP, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared.intents import STARTERS, intent_argument, intents
from crashguard.rules.shared.surroundings import entries, method_name
from crashguard.rules.system.shared import foreground

_START, _PROMISE = "startForeground", "startForegroundService"
_SERVICE = "android.app.Service"
_PLAIN = (_SERVICE, "android.app.IntentService", "androidx.lifecycle.LifecycleService")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(STARTERS, _PROMISE):
        if (service := _started(call)) and _never_starts(code, service):
            yield (
                call,
                f"`{service.rpartition('.')[2]}` is started as a foreground service, and never calls startForeground",
            )
    exits = [use for use in code.named("return") if use.kind == JUMP and method_name(use) == "onStartCommand"]
    for leaving in exits if exits and exits[0].is_in(_SERVICE) else ():
        ways = [entry for start in code.flow.uses_named(_START) for entry in entries(start)]
        own = [way for way in ways if way.function is leaving.function]
        is_late = (
            own
            and all(way.order > leaving.order for way in own)
            and not any(method_name(way) == "onCreate" for way in ways)
        )
        if (
            is_late
            and any(not way.scope.nearest("if", "switch") for way in own)
            and _is_promised(code, leaving.scope.owner)
        ):
            yield (
                leaving,
                "The service is started as a foreground service, and returns here before startForeground",
                HINT,
            )
            break


def _started(call: Use) -> str:
    given = intent_argument(call)
    made = intents(given, call) if given else []
    classes = {
        each.name for intent in made for step in intent.steps for each in step.arguments if each.form == "class literal"
    }
    return classes.pop() if len(classes) == 1 else ""


def _never_starts(code: Code, name: str) -> bool:
    program = code.program
    base = next((each for each in program.ancestors(name) if not program.home_of(each)), "")
    if base not in _PLAIN or base == name or foreground.starts(code.context, foreground.Service(name, ("", 0), None)):
        return False
    # A helper may be handed the service.
    others = (
        use
        for path in code.context.app.search([f"{_START}(", f"::{_START}"])
        for use in code.context.app.flow(path).uses_named(_START)
    )
    return all(
        use.is_in(_SERVICE)
        and not program.is_a(name, use.scope.owner)
        and (use.is_on_this or any(each.form == "this" for each in use.arguments))
        for use in others
    )


def _is_promised(code: Code, name: str) -> bool:
    app = code.context.app
    return any(_started(use) == name for path in app.users([_PROMISE]) for use in app.flow(path).uses_named(_PROMISE))


RULE = Rule(
    name="missing-start-foreground",
    severity="warning",
    exception="ForegroundServiceDidNotStartInTimeException",
    about="A service that is started with startForegroundService must call startForeground within seconds, even if it "
    "stops at once.",
    cure="Call startForeground first thing in onCreate or onStartCommand.",
    in_code=find,
)
