"""Each smell is found at its line, and not in the nearest code that is free of it."""

import pytest

from crashguard.appq.forecast.measure import measure
from crashguard.appq.forecast.smell_kinds import KINDS
from crashguard.appq.sources import Files

REST = {f"rest/R{n}.java": f"package r{n}; import android.app.Activity; class R{n} {{ int x; }}" for n in range(5)}


def method(body, header="void f()"):
    return f"class A {{\n{header} {{\n{body}\n}}\n}}"


def times(count, text):
    return "".join(text.replace("#", str(number)) for number in range(count))


def subject(text):
    return text if isinstance(text, dict) else {"A.kt" if "fun " in text or "var " in text else "A.java": text}


SHAPES = "\ninterface S {} class B implements S {} class C implements S {} class X {} class Y {} class Z {}"
PARENT = "class P { void f() { go(); } }\nclass A extends P {\n"
# The smell, its line, source that has it, and source that just does not.
CASES = [
    ("complex_conditional", 3, method("if (a && b || c && d) go();"), method("if (a && b || c) go();")),
    ("complex_conditional", 3, method("if (a && b || c && d) go()", "fun f()"), method("if (a && b) go()", "fun f()")),
    ("complex_method", 2, method(times(7, "if (a#) go();\n")), method(times(6, "if (a#) go();\n"))),
    ("complex_method", 2, *(method(times(n, "if (a#) go()\n"), "fun f()") for n in (7, 6))),
    ("empty_catch_clause", 4, *(method(f"try {{ go();\n}} catch (E e) {{ {b} }}") for b in ("", "go();"))),
    ("empty_catch_clause", 4, *(method(f"try {{ go()\n}} catch (e: E) {{ {b} }}", "fun f()") for b in ("", "go()"))),
    ("long_identifier", 3, method(f"int {'a' * 31};"), method(f"int {'a' * 30};")),
    ("long_method", 2, method(times(98, "go();\n")), method(times(97, "go();\n// no code\n"))),
    ("long_parameter_list", 2, *(method("", f"void f({times(n, 'int a#, ')}int z)") for n in (4, 3))),
    ("long_parameter_list", 2, *(method("", f"fun f({times(n, 'a#: Int, ')})") for n in (5, 4))),
    ("long_statement", 3, method(f"go({'a' * 116});"), method(f"go({'a' * 115});")),
    ("magic_number", 3, method("go(42);"), method('go(0, 1, 1.0f, "42", a42);')),
    ("magic_number", 3, method("go(4.5)", "fun f()"), "const val LIMIT = 42\nfun f() = go(LIMIT)"),
    ("missing_default", 3, method("switch (a) { case 1: go(); }"), method("switch (a) { case 1: default: go(); }")),
    ("missing_default", 3, *(method(f"when (a) {{\n{case} -> go()\n}}", "fun f()") for case in ("1", "Mode.ON"))),
    ("broken_hierarchy", 2, PARENT + "void g() { go(); } }", PARENT + "void f() { go(); } }"),
    ("broken_modularization", 1, "class A { int a, b, c, d, e; }", "class A { int a, b, c, d, e; void f() {} }"),
    (
        "cyclic_dependent_modularization",
        2,
        {"A.java": "class A {\nB b; }", "B.java": "class B {\nA a; }"},
        {"A.java": "class A {\nB b; }", "B.java": "class B {}"},
    ),
    ("deficient_encapsulation", 2, "class A {\npublic int a; }", "class A {\npublic final int a = 1; }"),
    ("deficient_encapsulation", 2, "class A {\nvar a = 1\n}", "class A {\nvar a = 1\nprivate set\n}"),
    ("imperative_abstraction", 1, *(method(times(n, "go();\n"), "public void f()") for n in (48, 47))),
    ("insufficient_modularization", 1, *(f"class A {{ {times(n, 'public void f#() {}')} }}" for n in (20, 19))),
    ("missing_hierarchy", 2, *(method("".join(f"go(a instanceof {c});" for c in n)) + SHAPES for n in ("XYZ", "XY"))),
    ("multipath_hierarchy", 1, *(f"class A extends {parent} implements S {{}}" + SHAPES for parent in "BX")),
    ("rebellious_hierarchy", 3, PARENT + "void f() { throw new E(); } }", PARENT + "void f() { go(); } }"),
    (
        "unexploited_encapsulation",
        2,
        *(method("".join(f"go(a instanceof {name});" for name in names)) + SHAPES for names in ("BC", "BX")),
    ),
    ("unnecessary_abstraction", 1, "class A {}", "class A { void f() {} }"),
    ("unutilized_abstraction", 1, "interface A { void f(); }", "interface A { void f(); } class B { A a; }"),
    (
        "unutilized_abstraction",
        1,
        "abstract class A {}",
        {"free/A.java": "abstract class A {}", "paid/A.java": "abstract class A {}", "C.java": "class C extends A {}"},
    ),
    ("feature_concentration", 1, *({f"{c}.java": f"class {c} {{}}" for c in names} for names in ("ABCD", "ABC"))),
    ("god_component", 1, times(31, "class A# {}\n"), times(30, "class A# {}\n")),
]


def places(kind, source):
    texts = REST | subject(source)
    found = measure(Files("app", sorted(texts), lambda path: texts[path].encode(), []))
    assert not found.skipped
    smells = [smell for smell in found.smells if smell.kind == kind]
    assert found.metrics[f"smell.{kind}"] == len(smells)
    return [(smell.path.partition(".")[0], smell.line) for smell in smells if smell.path != "B.java"]


@pytest.mark.parametrize(("kind", "line", "smelly", "clean"), CASES, ids=[case[0] for case in CASES])
def test_a_smell_is_found_at_its_line(kind, line, smelly, clean):
    assert places(kind, smelly) == [("A", line)]
    assert places(kind, clean) == []


def test_every_smell_has_a_case():
    assert {case[0] for case in CASES} == set(KINDS)


SCREEN = "abstract class P {\nabstract val title: String\nopen val isOpen = true\nfun f() = go()\n}\n"


@pytest.mark.parametrize(
    ("child", "is_broken"),
    [
        ('class A : P() {\noverride val title = "a"\nfun g() = go()\n}', False),
        ("class A(override val title: String) : P() {\nfun g() = go()\n}", False),
        ('class A : P() {\noverride val title: String\nget() = "a"\n}', False),
        ('class A : P() {\noverride val title by lazy { "a" }\nfun g() = go()\n}', False),
        ('class A extends P { public String getTitle() { return "a"; } }', False),
        ("class A extends P { public boolean isOpen() { return false; } }", False),
        ('abstract class A : P() {\nval name = "a"\nfun g() = go()\n}', True),
    ],
)
def test_a_property_is_overridden_like_a_method(child, is_broken):
    files = REST | {"P.kt": SCREEN, "A.java" if "extends" in child else "A.kt": child}
    measured = measure(Files("app", list(files), lambda path: files[path].encode(), []))
    assert (measured.metrics["smell.broken_hierarchy"], measured.skipped) == (is_broken, [])
