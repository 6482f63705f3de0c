"""Reading code: what does not parse costs only its own statement, and no text breaks or stalls the engine."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from programs import java, kotlin, uses

from crashguard.code.syntax.complexity import cyclomatic
from crashguard.code.syntax.glance import kotlin_names, package_of
from crashguard.code.syntax.parameters import parameter_annotations
from crashguard.code.syntax.parsing import parse
from crashguard.code.syntax.tokens import tokens_by_line

PIECES = [*'/* */ // " """ \' \\ ${ { } ( ) é ` -> ; = . @ ?: <'.split(), "\n", " a", "class A ", "fun f", "val "]
SOUP = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
JAVA = """package x;
import java.util.*;
@Deprecated public class A<T extends B> extends p.Base<B> implements C {
    static final int[] N = {1, 0x2}; char c = '{';
    enum E { X(1) { void g() {} }, Y; record R(int a) {} }
    @Override public void f(int x, String... rest) throws Exception {
        try (var in = open()) { v.post(new Runnable() { public void run() { a.b[0].c++; } }); } finally { A.super.g(); }
        switch (x) { case 1: case 2: break; default: x = (int) y; }
        outer: for (int i = 0; i < 3; i++) do { continue outer; } while (x instanceof B b && !b.ok);
        Object o = switch (x) { case 1 -> A::new; default -> { yield (a, b) -> null; } };
    }
}
"""
KOTLIN = """@file:Suppress("x")
package x
import a.B as C
data class D<T : Any>(val a: Int = 1, vararg b: T?) : I by d, Base(a) {
    var s: String = "${d.let { "}" }} $a"
        set(value) { field = value }
    constructor() : this(1) { this@D.s += 1 }
    companion object { const val K = 1 }
    suspend fun <T> T.f(g: T.() -> Unit) = scope.launch(Dispatchers.IO) { (p, q), r ->
        when (val v = g()) { is D<*>, in 1..2 -> return@launch; else -> v as? C ?: throw E() }
        try { for ((i, j) in a) while (i!!) break } catch (e: E) { object : C() { init { ::s } } }
    }
}
"""


def names(files):
    return [use.name for use in uses(files) if use.name.startswith("step")]


@given(SOUP, st.sampled_from(["java", "kotlin"]))
def test_tokens_keep_every_line(text, language):
    assert len(tokens_by_line(text, language)[0]) == text.count("\n") + 1


@given(SOUP, st.sampled_from(["A.java", "A.kt"]))
def test_any_text_is_read(text, path):
    assert all(use.line <= text.count("\n") + 2 for use in uses({path: text}))


@pytest.mark.parametrize(("path", "text"), [("A.java", JAVA), ("A.kt", KOTLIN)])
def test_damage_to_any_construct_is_survived(path, text):
    language, chance = "java" if path == "A.java" else "kotlin", random.Random(1)
    assert not parse(text, language).unread
    for _ in range(60):
        cut = chance.randrange(len(text))
        damaged = text[:cut] + chance.choice(["", *PIECES]) + text[cut + chance.randrange(6) :]
        assert all(use.line <= damaged.count("\n") + 12 for use in uses({path: damaged})), damaged


@pytest.mark.parametrize(
    "files",
    [
        java("step1();\nint = = 3;\nstep2();", "void g() { step0(); }"),
        java("step1();\nlog(a, ] b);\nstep2();", "void g() { step0(); }"),
        kotlin("step1()\nval = = 3\nstep2()", "fun g() { step0() }"),
        kotlin("step1()\nlog(a, ] b\nstep2()", "fun g() { step0() }"),
        kotlin("c.run { step1()\n# what\nstep2() }", "fun g() { step0() }"),
    ],
)
def test_a_statement_that_does_not_parse_costs_only_itself(files):
    ((path, text),) = files.items()
    assert names(files) == ["step0", "step1", "step2"]
    assert parse(text, "java" if path == "A.java" else "kotlin").unread == [range(5, 6)]


@pytest.mark.parametrize(
    "text",
    [
        "context(a: Activity)\nfun f() { step() }",
        "class A {\n  val all: List<Int>\n    field = mutableListOf()\n  fun f() { step() }\n}",
        "class A\n  @Inject // why\n  constructor(a: Int) : B() {\n  fun f() { step() }\n}",
        "@Preview(a = true)\n@Composable\nprivate fun f() { step() }",
        "fun f(a: (@Composable () -> Unit)? = null) { step() }",
        "fun f() {\n  log()\n  (a as B).c = step()\n}",
        'fun f() = step($$"a $b")',
        "class A { fun f() = step() }",
        "class A<T>\n  /** Why. */\n  (val a: Int) : B() {\n  fun f() = step()\n}",
        "fun f() {\n  if (a)\n    for (b in c)\n      step()\n  else {\n    log()\n  }\n}",
        "fun f() {\n  when {\n    a > b -> for (i in a until b)\n      log(i)\n    a < b -> step()\n  }\n}",
        "class A(\n  @Bits value: Long,\n) {\n  fun f() = step()\n}",
        'fun f() = step(\n  """select\n  (a)\n  """,\n  (1),\n)',
        "fun f() = a.takeIf(Array<*>::isEmpty)?.takeIf(String?::isNullOrEmpty) ?: step()",
        "fun f() {\n  val c =\n    context()\n  val d = step()\n}",
        "fun f() {\n  val a = b as C\n  (a)?.step()\n}",
        "fun f() {\n  val a = b as List<C>\n  (a as D).step()\n}",
        'fun f() = step()\n@Suppress("x")\nval a = 1',
    ],
)
def test_kotlin_that_the_grammar_lacks(text):
    (step,) = (use for use in uses({"A.kt": text}) if use.name == "step")
    assert "step" in text.split("\n")[step.line]
    assert not parse(text, "kotlin").unread


@pytest.mark.parametrize("wrap", [java, kotlin])
@pytest.mark.parametrize(
    "body",
    [
        "log(" * 3000 + ")" * 3000 + ";",
        "if (s != null) {" * 3000 + "}" * 3000,
        "s" + ".trim()" * 3000 + ";",
        "log(1" + " + 1" * 3000 + ");",
    ],
    ids=["calls", "blocks", "chain", "sum"],
)
def test_deep_nesting_costs_only_itself(wrap, body):
    assert names(wrap(f"step1();\n{body}\nstep2();")) == ["step1", "step2"]


def test_a_function_of_ten_thousand_lines():
    body = "\n".join(f"String v{n} = next({n}); if (v{n} == null) return; step(v{n}.trim());" for n in range(10_000))
    assert len(names(java(body))) == 10_000


def test_complexity_is_the_same_in_both_languages():
    bodies = [
        ("java", "class A { void f() { if (a && b) g(); else if (c) h(); for (X x : y) try {} catch (E e) {} } }"),
        ("kotlin", "class A { fun f() { when { a && b -> g()\nc -> h() }\nfor (x in y) try {} catch (e: E) {} }\n}"),
    ]
    assert [cyclomatic(parse(text, language).all_definitions[0][1].body) for language, text in bodies] == [6, 6]


@pytest.mark.parametrize(
    "header",
    ["@file:OptIn(X::class)\npackage a.b", "/* package c */ package a.`b` // d", "package a.b;"],
)
def test_a_glance_finds_the_package_and_the_top_level_names(header):
    text = header + "\nfun <T : A> T.f() {\n  val inner = 1\n}\n@A(\n) class C<T>\nfun interface I\nval v by lazy {}"
    assert package_of(text, "kotlin") == "a.b"
    names = set(kotlin_names(text).split())
    assert names >= {"f", "C", "I", "v"} and "inner" not in names


def test_statements_that_are_refused_only_together_cost_only_their_block():
    entries = "when {\n  a > b -> for (i in a until b) // up\n    log(i)\n  a < b -> for (i in b until a) log(i)\n}"
    assert names(kotlin(f"step1()\n{entries}\nstep2()", "fun g() { step0() }")) == ["step0", "step1", "step2"]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("java", 'interface A { void f(int a, @Path("b") @Size(1) int b, int... c); }'),
        ("kotlin", 'interface A {\nfun f(a: Int = 1, @Path("b") @Size(1) b: Int, vararg c: Int)\n}'),
        ("kotlin", 'class A(a: Int = 1, @Path("b") @Size(1) b: Int, vararg c: Int)'),
    ],
)
def test_the_annotations_of_parameters(language, text):
    file = parse(text, language)
    found = parameter_annotations(file, file.all_definitions[0][1])
    assert [[(each.name, each.arguments[0].value) for each in marks] for marks in found] == [
        [],
        [("Path", "b"), ("Size", 1)],
        [],
    ]
