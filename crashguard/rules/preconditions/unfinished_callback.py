from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.symbols import Member

# Those that ordinary use leads to. Others, such as onBind or a provider's insert, are often left so on purpose.
_CALLED = (
    "onCreate onStart onResume onPause onStop onDestroy onCreateView onViewCreated onDestroyView onActivityResult "
    "onSaveInstanceState onReceive onStartCommand doWork onUpgrade onClick onLongClick onItemClick onItemSelected "
    "beforeTextChanged onTextChanged afterTextChanged onQueryTextSubmit onQueryTextChange onProgressChanged "
    "onStartTrackingTouch onStopTrackingTouch onPageScrolled onPageSelected onPageScrollStateChanged onTabSelected "
    "onTabUnselected onTabReselected onAnimationStart onAnimationEnd surfaceCreated surfaceChanged surfaceDestroyed "
    "onAccuracyChanged onSensorChanged onLocationChanged onProviderDisabled onProviderEnabled onResponse onFailure "
    "onError onCreateViewHolder onBindViewHolder getItemCount getCount getView getItemId areItemsTheSame "
    "areContentsTheSame onServiceConnected onLoaderReset onLoadCleared onActivityStarted onActivityResumed "
    "onActivityPaused onActivityStopped onActivityDestroyed onActivitySaveInstanceState onDrawerSlide onDrawerOpened "
    "onDrawerClosed onDrawerStateChanged onSlide onStateChanged onPrepareActionMode onDestroyActionMode writeToParcel"
)
_STUBS = ("java.lang.UnsupportedOperationException", "kotlin.NotImplementedError")


def find(code: Code) -> Iterator[Claim]:
    throws = (use for use in code.named("throw") if use.result.type_name in _STUBS)
    for stub in (*code.calls("kotlin", "TODO"), *throws):
        member = stub.scope.member
        if member and member.name in _CALLED.split() and _is_called_by_library(code, member):
            returns = (jump for jump in code.named("return") if jump.function is member and jump.order < stub.order)
            if not any(returns) and not _is_bypassed(code, member):
                yield stub, f"`{member.name}` always throws, and ordinary use calls it"


def _is_called_by_library(code: Code, member: Member) -> bool:
    return any(not each.key for each in code.program.members(member.owner, member.name))


def _is_bypassed(code: Code, member: Member) -> bool:
    """RecyclerView calls the overload with payloads, and only its default body calls the other."""
    others = code.program.members(member.owner, member.name) if member.name == "onBindViewHolder" else ()
    return any(each.key and len(each.parameters or ()) > len(member.parameters or ()) for each in others)


RULE = Rule(
    name="unfinished-callback",
    severity="warning",
    exception="NotImplementedError or UnsupportedOperationException",
    about="A callback that Android or a library calls in ordinary use still holds TODO() or a like stub.",
    cure="Write its body, or leave it empty.",
    in_code=find,
)
