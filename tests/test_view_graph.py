import re
import tarfile

from hypothesis import given
from hypothesis import strategies as st
from phone_apps import as_dump, page

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.device.picker import targets_of
from crashguard.appq.built.grading.vector import Subject, vector_of
from crashguard.appq.built.views.graph import ViewGraph, assembly, view_vector
from crashguard.appq.built.views.screen import ViewFeatures, Widget, features_of, identity, parse_dump


def test_a_worked_example_of_the_papers_algorithms():
    """a - b - c - d - e - f, with g on b and h on c. Summed distances, from a table made without the code:

    a 1+2+3+4+5+2+3 = 20   b 1+1+2+3+4+1+2 = 14   c 2+1+1+2+3+2+1 = 12   d 3+2+1+1+2+3+2 = 14
    e 4+3+2+1+1+4+3 = 18   f 5+4+3+2+1+5+4 = 24   g 2+1+2+3+4+5+3 = 20   h 3+2+1+2+3+4+3 = 18

    Of equals the larger comes first, which here is the later letter: c, d, b, h are the keys. h has one neighbour, so
    its second is the best of those two hops away.
    """
    views = {name: ViewFeatures(n, 10 + n, 20 + n, 30.5 + n, 40 + n) for n, name in enumerate("abcdefgh", 1)}
    graph = ViewGraph(views, [tuple(pair) for pair in ["ab", "bc", "dc", "de", "ef", "gb", "ch"]])
    assert "".join(assembly(graph)) == "cdb" + "dce" + "bcg" + "hcd"
    app = AppFeatures("x", "", ["android.permission.NFC", "x.OWN"], ["A", "B", "C"], 7, 6, ["Vungle"], 0)
    vector = vector_of(Subject(app, graph, True), "explored", ["android.permission.CAMERA", "android.permission.NFC"])
    assert vector[:60] == [
        value for n in (3, 4, 2, 4, 3, 5, 2, 3, 7, 8, 3, 4) for value in (n, 10 + n, 20 + n, 30.5 + n, 40 + n)
    ]
    assert vector[60:] == [0, 1, 1, 3, 1, 6, 7, 1]


def test_a_small_graph_is_padded_with_zeros():
    one, two = ViewFeatures(1, 1, 1, 1, 1), ViewFeatures(2, 2, 2, 2, 2)
    assert view_vector(ViewGraph({"a": one, "b": two}, [("a", "b")])) == [*two, *one, *[0] * 5, *one, *two, *[0] * 35]


@given(st.data(), st.lists(st.integers(1, 2), min_size=1, max_size=9))
def test_the_vector_ignores_names_and_the_order_of_discovery(data, sizes):
    numbers = st.integers(0, len(sizes) - 1)
    switches, order = data.draw(st.lists(st.tuples(numbers, numbers))), data.draw(st.permutations(range(len(sizes))))
    views = [ViewFeatures(size, 1, 1, 1, 0) for size in sizes]
    first = ViewGraph({str(n): view for n, view in enumerate(views)}, [(str(a), str(b)) for a, b in switches])
    renamed = {str(order[n]): views[n] for n in data.draw(st.permutations(range(len(sizes))))}
    assert view_vector(first) == view_vector(
        ViewGraph(renamed, [(str(order[b]), str(order[a])) for a, b in switches[::-1]])
    )


def test_the_five_features():
    dump = '<hierarchy><node class="A"><node class="B" clickable="true"><node class="B" text="&#55357;"/></node>'
    dump += '<node class="C" clickable="true" enabled="false"/></node></hierarchy>'
    assert features_of(parse_dump(dump)) == (4, 3, 3, 2, 1)
    assert parse_dump(dump[:-9]) == parse_dump("ERROR: null root node returned by UiTestAutomationBridge.") == []


def test_compose_screens_differ_by_their_buttons_and_not_by_a_count():
    first, again, second = (page("x", "", name, kind="android.view.View") for name in ("Inbox 3", "Inbox 12", "Send"))
    assert identity(first) == identity(again) != identity(second)
    assert identity(page("x", "One", "a")) == identity(page("x", "Two", "b"))


def test_widgets_are_picked_in_the_papers_order():
    kinds = ["ImageButton", "FrameLayout", "CheckBox", "TextView", "ImageView", "ToggleButton", "Button", "ImageButton"]
    widgets = [
        Widget(2, f"android.widget.{k}", True, bounds=(0, 200 * n, 100, 200 * n + 100)) for n, k in enumerate(kinds)
    ]
    screen = parse_dump(as_dump([Widget(1, "Frame", False, bounds=(0, 0, 1080, 1920)), *widgets]))
    assert [widgets.index(target.widget) for target in targets_of(screen)] == [7, 6, 4, 3, 1, 0]


def test_every_real_dump_parses(shared_data):
    with tarfile.open(shared_data / "device" / "uiautomator-dumps.tar.gz") as files:
        dumps = [files.extractfile(member).read().decode() for member in files if member.name.endswith(".xml")]
    assert len(dumps) == 59
    for dump in dumps:
        assert [widget.kind for widget in parse_dump(dump)] == re.findall(r' class="([^"]*)"', dump) != []
        assert all(target.widget.bounds[2] > 0 for target in targets_of(parse_dump(dump)))
