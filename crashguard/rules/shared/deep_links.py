"""Who builds the links that an activity receives: anyone, or only programs that know their form."""

from crashguard.code.flow.use import Use
from crashguard.findings.context import Context

_BROWSABLE = "android.intent.category.BROWSABLE"


def is_browsable(context: Context, use: Use) -> bool | None:
    """Whether a browser can open its activity. None if it is in no activity that a manifest lists."""
    answer = None
    for path, parsed in context.manifests:
        is_own = False
        for element in parsed:
            if element.tag == "activity":
                is_own = bool(element.name) and use.is_in(context.component_class(path, element.name))
                answer = False if is_own else answer
            elif is_own and element.name == _BROWSABLE:
                return True
    return answer
