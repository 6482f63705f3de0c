"""From the files that a change touched to the screens that show them."""

import re
from collections.abc import Sequence

import networkx

from crashguard.appq.built.device.focus import Focus, stems
from crashguard.appq.built.exploration import Exploration
from crashguard.appq.built.grading.changed_lines import Changes
from crashguard.git.objects import search_tree

_HOPS, _USERS = 3, 25  # a class with more users is no one screen's
_IDS = re.compile(r"(?:@\+id/|\bR\.id\.)(\w+)")


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def focus_of(changes: Changes, activities: Sequence[str], earlier: Exploration | None) -> Focus:
    """A file leads to those that name it, until an activity is met. An `earlier` walk may know the way there."""
    classes = {name: name.rpartition(".")[2].partition("$")[0] for name in activities}
    files = [file for file in changes.files if file.is_code or re.search(r"/(?:layout|menu)[^/]*/", file.path)]
    names = {_stem(file.path) for file in files}
    hop, titles = set(names), stems(" ".join(names))
    for _ in range(_HOPS):
        names |= (hop := _users(changes, hop - set(classes.values())) - names)
    touched = frozenset(name for name, simple in classes.items() if simple in names)
    ids = frozenset(name for file in files for name in _IDS.findall(file.after.text))
    on_the_way = _users(changes, {classes[name] for name in touched})
    words = " ".join((*names, *on_the_way, *(_labels_towards(touched, earlier) if earlier else ())))
    return Focus(touched, ids, titles, stems(words), touched >= set(activities))


def _users(changes: Changes, names: set[str]) -> set[str]:
    bindings = {f"{name.title().replace('_', '')}Binding" for name in names if name.islower()}
    paths = search_tree(changes.repo, changes.head, names | bindings, (".java", ".kt")) if names else []
    users = {_stem(path) for path in paths if not re.search(r"/src/\w*[tT]est\w*/", f"/{path}")}
    return users if len(users - names) <= _USERS else set()


def _labels_towards(activities: frozenset[str], walk: Exploration) -> list[str]:
    graph = networkx.DiGraph([(switch.source, switch.target, {"action": switch.action}) for switch in walk.switches])
    first = next(iter(walk.screens), None)
    paths = networkx.single_source_shortest_path(graph, first) if first in graph else {}
    wanted = (path for screen, path in paths.items() if walk.screens[screen].activity in activities)
    actions = (graph.edges[edge]["action"] for path in wanted for edge in networkx.utils.pairwise(path))
    return [action.partition(" ")[2] for action in actions]
