"""The metrics, on sources small enough to count by hand."""

from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crashguard.appq.forecast.code import app_code
from crashguard.appq.forecast.code.links import link
from crashguard.appq.forecast.code.reader import read_file
from crashguard.appq.forecast.metrics.antipatterns import Step, find_antipatterns
from crashguard.appq.forecast.metrics.modularity import modularity
from crashguard.appq.forecast.metrics.reach import reach
from crashguard.appq.forecast.metrics.summary import summarise
from crashguard.appq.forecast.metrics.units import class_row, method_rows
from crashguard.source.file import Source
from crashguard.source.paths import file_kind

JAVA = """package shop;

import android.content.Context;
import java.util.List;

/** if (a && b) for while */
public class Cart extends Base {
    private final Prices prices = new Prices();
    private int total;
    public static int made;

    public int add(List<Item> items, Context context) {
        for (Item item : items) {
            if (item.count() == 0 || total != 2) {
                total = total + prices.of(item);
            }
        }
        return round();
    }

    private int round() {
        try {
            Prices.log("if while");
        } catch (Exception error) {
            return 0;
        }
        return total;
    }

    protected void idle() {
    }
}
"""
KOTLIN = """package shop

import android.content.Context
import java.util.List

/** if (a && b) for while */
class Cart : Base() {
    private val prices = Prices()
    private var total: Int = 0
    companion object { var made = 0 }

    fun add(items: List<Item>, context: Context): Int {
        for (item: Item in items) {
            if (item.count() == 0 || total != 2) {
                total = total + prices.of(item)
            }
        }
        return round()
    }

    private fun round(): Int {
        try {
            Prices.log("if while")
        } catch (error: Exception) {
            return 0
        }
        return total
    }

    protected fun idle() {
    }
}
"""
AROUND = {
    "Base.java": "package shop; public class Base extends android.app.Activity {}",
    "Item.java": "package shop; class Item { int count() { return 1; } }",
    "Prices.java": "package shop; class Prices { int of(Item item) { return 1; } static void log(String text) {} }",
    "Till.kt": "package shop\nclass Till(val cart: Cart) {\n fun pay() = cart.add(listOf(), null)\n}",
}
graphs = st.builds(
    lambda edges: nx.DiGraph((a, b) for a, b in edges if a != b),
    st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30),
).filter(len)


def linked(files):
    code = app_code.AppCode()
    for path, text in files.items():
        code.add(path, Source(path, text.encode(), file_kind(path)))
    return link([read_file(path, code) for path in code.sources])


def unit_named(links, name):
    return next(unit for unit in links.app.classes if unit.title == name)


def edges(files):
    return {(user.path, used.path) for user, used in linked(files).files.edges}


@pytest.mark.parametrize("cart", [{"Cart.java": JAVA}, {"Cart.kt": KOTLIN}])
def test_a_class_measures_the_same_in_both_languages(cart):
    links = linked(AROUND | cart)
    unit = unit_named(links, "Cart")
    expected = {"loc": 23, "wmc": 7, "dit": 3, "noc": 0, "cbo": 4, "fan_in": 1, "fan_out": 3, "rfc": 4, "lcom": 1}
    expected |= {"methods": 3, "public_methods": 1, "private_methods": 1, "protected_methods": 1, "visible_methods": 2}
    expected |= {"fields": 3, "private_fields": 2, "static_fields": 1, "final_fields": 1, "static_calls": 1}
    expected |= {
        "returns": 3,
        "loops": 1,
        "comparisons": 2,
        "tries": 1,
        "strings": 1,
        "math_operations": 1,
        "nesting": 2,
    }
    row = class_row(unit, links)
    assert {name: row[name] for name in expected} == expected
    names = ("wmc", "loc", "parameters", "fan_in", "fan_out", "local_calls")
    methods = [[method[name] for name in names] for method in method_rows(unit, links)]
    assert methods == [[4, 8, 2, 1, 3, 1], [2, 8, 0, 1, 1, 0], [1, 2, 0, 0, 0, 0]]
    assert class_row(unit_named(links, "Base"), links)["noc"] == 1


def test_an_inner_class_keeps_its_own_code():
    links = linked({"A.java": "class A { class B { void f() { if (x) g(); } } void h() { go(new R() {}, () -> 1); } }"})
    outer, inner = (class_row(unit_named(links, name), links) for name in ("A", "A.B"))
    assert [outer[name] for name in ("wmc", "inner_classes", "anonymous_classes", "lambdas")] == [1, 1, 1, 1]
    assert inner["wmc"] == 2


@pytest.mark.parametrize(
    ("path", "method"),
    [
        ("A.java", "void f()\n{\nif (a && b) go();\n}"),
        ("A.java", '@Tags({"a"})\nvoid f(List<?> all)\nthrows E {\nif (a && b) go();\n}'),
        ("A.java", "A() { if (a && b) go(); }"),
        ("A.kt", "fun f(): Int? =\nif (a && b) 1\nelse null"),
        ("A.kt", "@Composable\nfun F(\nslot: (@Composable () -> Unit)? = null,\n) {\nif (a && b) go()\n}"),
        ("A.kt", "init {\nif (a && b) go()\n}"),
    ],
)
def test_complexity_does_not_depend_on_the_layout(path, method):
    links = linked({path: f"class A {{\n{method}\n}}"})
    assert class_row(unit_named(links, "A"), links)["wmc"] == 3


def test_calls_through_other_methods_are_indirect():
    links = linked({"A.java": "class A { void f() { g(); } void g() { h(); } void h() {} void alone() {} }"})
    rows = method_rows(unit_named(links, "A"), links)
    assert [(row["local_calls"], row["indirect_calls"]) for row in rows] == [(1, 1), (1, 0), (0, 0), (0, 0)]


def test_dense_code_is_less_readable():
    dense = "return " + " + ".join(f"a{n}[b{n} ^ {n}] * c{n}" for n in range(20)) + ";"
    links = linked({"A.java": f"class A {{\nint plain() {{\nreturn size;\n}}\nint dense() {{\n{dense}\n}}\n}}"})
    plain, hard = (row["readability"] for row in method_rows(unit_named(links, "A"), links))
    assert hard < 0.1 < 0.8 < plain


def test_names_resolve_as_the_compiler_would():
    files = {
        "a/Same.java": "package a; public class Same {}",
        "b/Same.java": "package b; public class Same {}",
        "a/Near.java": "package a; class Near { Same same; }",
        "a/Imports.java": "package a; import b.Same; class Imports { Same same; }",
        "c/Wild.java": "package c; import a.*; class Wild { Same same; }",
        "c/Full.java": "package c; class Full { b.Same same; }",
        "c/Words.java": 'package c; class Words { String text = "Wild"; /* Full */ }',
        "c/Alias.kt": "package c\nimport a.Same as Other\nclass Alias(val other: Other)",
        "c/Tools.kt": "package c\nfun String.shout() = this",
        "c/Loud.kt": 'package c\nclass Loud {\n fun say() = "a".shout()\n}',
    }
    assert edges(files) == {
        ("a/Near.java", "a/Same.java"),
        ("a/Imports.java", "b/Same.java"),
        ("c/Wild.java", "a/Same.java"),
        ("c/Full.java", "b/Same.java"),
        ("c/Alias.kt", "a/Same.java"),
        ("c/Loud.kt", "c/Tools.kt"),
    }


def test_a_call_is_followed_through_generics_and_inferred_types():
    files = AROUND | {
        "Box.kt": "package shop\nclass Box {\n fun items() = listOf(Item())\n}",
        "Sum.kt": "package shop\nclass Sum(val box: Box) {\n fun all() = box.items().map { it.count() }\n}",
        "One.java": "package shop; class One { int of(Box box) { return box.items().get(0).count(); } }",
    }
    assert {("Sum.kt", "Item.java"), ("One.java", "Item.java")} <= edges(files)


def test_the_figures_do_not_depend_on_how_many_trees_are_kept(monkeypatch):
    def rows():
        links = linked(AROUND | {"Cart.kt": KOTLIN})
        return [(class_row(unit, links), *method_rows(unit, links)) for unit in links.app.classes]

    at_once = rows()
    monkeypatch.setattr(app_code, "_PARSED_AT_ONCE", 0)
    assert rows() == at_once


def test_an_annotation_of_a_parameter_is_a_class_used():
    links = linked({"A.java": "import androidx.annotation.NonNull; class A { void f(@NonNull String text) {} }"})
    assert class_row(unit_named(links, "A"), links)["cbo"] == 1


def test_of_a_class_that_several_flavours_declare_the_nearest_is_meant():
    files = {f"{flavour}/Shop.java": "package a; class Shop {}" for flavour in ("free", "paid", "trial")}
    files |= {f"paid/{name}.java": f"package a; class {name} {{ Shop shop; }}" for name in ("A", "Z")}
    assert edges(files) == {("paid/A.java", "paid/Shop.java"), ("paid/Z.java", "paid/Shop.java")}


def test_antipatterns_name_the_lines_that_make_them():
    files = {
        "A.java": "package a;\nimport b.B;\npublic class A {\n B b;\n}",
        "B.java": "package b;\npublic class B {\n\n\n a.A a;\n}",
        "P.java": "package p;\nclass P {\n P make() { return new C(); }\n}",
        "C.java": "package p;\nclass C extends P {}",
        "Free.java": "package p;\nclass Free {}",
    }
    found = find_antipatterns(linked(files))
    assert [clique.files for clique in found["cliques"]] == [["A.java", "B.java"], ["C.java", "P.java"]]
    (cycle,), (inheritance,) = found["package_cycles"], found["unhealthy_inheritances"]
    assert cycle.steps == [Step("A.java", 4, "B.java"), Step("B.java", 5, "A.java")]
    assert (inheritance.subject, inheritance.steps) == ("P", [Step("P.java", 3, "C.java")])


def test_a_cycle_of_three_packages_is_found():
    files = {f"{a}.java": f"package {a.lower()}; class {a} {{ {b.lower()}.{b} next; }}" for a, b in ("AB", "BC", "CA")}
    assert [cycle.subject for cycle in find_antipatterns(linked(files))["package_cycles"]] == ["a, b, c"]


@pytest.mark.parametrize(
    ("graph", "cost", "decoupling", "independence"),
    [
        (nx.empty_graph(4, nx.DiGraph), 1 / 4, 1, 1),
        (nx.path_graph(4, nx.DiGraph), 10 / 16, 1 / 4, 1 / 4),
        (nx.DiGraph([(1, 0), (2, 0), (3, 0)]), 7 / 16, 3 / 4, 3 / 4),
        (nx.cycle_graph(25, nx.DiGraph), 1, 1 / 25, 1 / 25),
        (nx.DiGraph([(1, 2), (2, 0), (3, 0)]), 8 / 16, 3 / 4, 3 / 4),
        (nx.disjoint_union(*[nx.path_graph(25, nx.DiGraph)] * 2), 650 / 2500, 1 / 2, 1),
    ],
)
def test_the_system_levels_of_known_shapes(graph, cost, decoupling, independence):
    levels = modularity(graph)
    found = [levels[name] for name in ("propagation_cost", "decoupling_level", "independence_level")]
    assert found == pytest.approx([cost, decoupling, independence])


@given(graphs)
def test_reach_agrees_with_networkx_and_levels_are_shares(graph):
    assert reach(graph) == {node: 1 + len(nx.descendants(graph, node)) for node in graph}
    assert all(0 <= value <= 1 for value in modularity(graph).values())


@settings(max_examples=40)
@given(st.lists(st.sets(st.sampled_from("abcd")), max_size=7))
def test_lack_of_cohesion_follows_its_definition(uses):
    methods = "".join(f"void m{n}() {{ go({', '.join(used)}); }}\n" for n, used in enumerate(uses))
    links = linked({"A.java": f"class A {{ int a, b, c, d;\n{methods} }}"})
    expected = max(0, sum(-1 if one & other else 1 for one, other in combinations(uses, 2)))
    assert class_row(unit_named(links, "A"), links)["lcom"] == expected


@settings(max_examples=150)
@given(st.sampled_from([("Cart.java", JAVA), ("Cart.kt", KOTLIN)]), st.integers(0, 700), st.integers(0, 40), st.data())
def test_damaged_source_is_measured_or_refused(file, start, length, data):
    path, text = file
    text = text[:start] + data.draw(st.text("{}()\"'<>.;:@é \nab", max_size=4)) + text[start + length :]
    links = linked(AROUND | {path: text})
    assert all(value >= 0 for unit in links.app.classes for value in class_row(unit, links).values())


def test_a_summary_has_the_papers_percentiles_or_is_missing():
    summary = summarise("class", ("wmc",), ({"wmc": value} for value in range(101)))
    assert list(summary.values()) == [0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100, 50]
    assert summarise("class", ("wmc",), []) == dict.fromkeys(summary)
