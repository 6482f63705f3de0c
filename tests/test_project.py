"""What ships, and at which SDK levels, as the build says."""

import pytest
from android import CHANNEL, PENDING, STOPS, found, gate, gradle, library, manifest, rules
from conftest import SRC
from hypothesis import given, settings
from hypothesis import strategies as st

from crashguard.project.files import ListedFiles
from crashguard.project.graph import Project

APP, KTS, CATALOG = "app/build.gradle", "app/build.gradle.kts", "gradle/libs.versions.toml"
MUTABILITY = "pending-intent-mutability"


def project_of(files):
    return Project(ListedFiles(files, lambda path: files[path].encode()))


def uses(*lines):
    return {APP: gradle(dependencies="\n".join(lines))}


def relocated(folder):
    return {"settings.gradle": f"include ':app', ':z'\nproject(':z').projectDir = file('{folder}')"}


@pytest.mark.parametrize(
    ("root", "build"),
    [
        *(
            (f"{folder}/src/main/java", {f"{folder}/build.gradle": gradle()})
            for folder in ("apps/speed-test", "SpeedTest", "apps/vendor", "packages/external", "build/tests", "src/gen")
        ),
        ("SpeedTest/src/main/java", {"SpeedTest/src/main/AndroidManifest.xml": manifest()}),
        ("SpeedTest/src", {"SpeedTest/AndroidManifest.xml": manifest()}),
        ("app/src/abTest/java", {APP: gradle(android="productFlavors { abTest { dimension 'a' } }")}),
        ("app/src/abTestRelease/java", {KTS: gradle(android='productFlavors { create("abTest") }')}),
        ("app/src/benchmark/java", {KTS: gradle(android="buildTypes { val benchmark by creating { } }")}),
        ("app/external/z", {APP: gradle(android="sourceSets.main.java.srcDirs += 'external/z'")}),
        ("vendor/z", {APP: gradle(android="sourceSets { main { java.srcDir '../vendor/z' } }")}),
        ("testing/src/main/java", {"testing/build.gradle": library(), **uses("implementation project(':testing')")}),
        *(
            ("a/src/main/java", {"a/build.gradle": library(), **uses(line.replace("USE", "api project(':a')"))})
            for line in ("if (project.hasProperty('internal-testing')) {\nUSE\n}", "if (testing) USE")
        ),
        ("published/src/main/java", {"published/build.gradle": library(), APP: gradle()}),
        (
            "vendor/a/src/main/java",
            {
                "vendor/a/build.gradle": library(),
                **relocated("vendor/a"),
                **uses("api project(':z')", "testImplementation project(':vendor:a')"),
            },
        ),
        ("a/src/main/java", {"a/build.gradle": library(), **uses("api project(name)", "testApi project(':a')")}),
    ],
)
def test_what_the_build_ships_is_checked_whatever_its_folder_is_called(repo, root, build):
    repo.commit(build)
    repo.stage({f"{root}/x/Screen.kt": STOPS})
    assert (found(repo.check()), gate(repo)) == ([("missing-super-call", f"{root}/x/Screen.kt")], 1)


@pytest.mark.parametrize(
    ("root", "build"),
    [
        *((f"app/src/{name}/java", {}) for name in ("test", "androidTestPaid", "testFixtures", "sharedTest")),
        ("app/src/testAbTest/java", {APP: gradle(android="productFlavors { abTest {} }")}),
        ("app/checks", {APP: gradle(android="sourceSets { androidTest { java.srcDirs = ['checks'] } }")}),
        ("app/build/generated/source", {}),
        ("node_modules/z/android/src/main/java", {"node_modules/z/android/build.gradle": library()}),
        ("fakes/src/main/java", {"fakes/build.gradle": library(), **uses("testImplementation(projects.fakes)")}),
        (
            "a/src/main/java",
            {"a/build.gradle": library(), APP: gradle() + "sourceSets { jvmTest.dependencies { api(projects.a) } }"},
        ),
        ("rules/src/main/java", {"rules/build.gradle": library(), **uses("lintChecks project(path: ':rules')")}),
        ("macro/src/main/java", {"macro/build.gradle": gradle(plugin="com.android.test")}),
        ("logic/src/main/kotlin", {"logic/build.gradle.kts": "plugins { `kotlin-dsl` }"}),
        (
            "b/src/main/java",
            {"a/build.gradle": library("api project(':b')"), "b/build.gradle": library()}
            | uses("androidTestImplementation project(':a')"),
        ),
    ],
)
def test_what_it_does_not_ship_is_left_alone(repo, root, build):
    repo.commit({APP: gradle()} | build)
    repo.stage({f"{root}/x/Screen.kt": STOPS})
    assessment = repo.check()
    assert (assessment["findings"], assessment["missing"], assessment["complexity"]["functions"]) == ([], [], 0)


def levels(minimum, target):
    return gradle(f"minSdk = {minimum}\ntargetSdk = {target}")


CONVENTION = {
    "settings.gradle.kts": 'pluginManagement { includeBuild("tools") }',
    CATALOG: '[plugins]\nshop-app = { id = "shop.phone", version = "1" }',
    "tools/build.gradle.kts": """plugins { `kotlin-dsl` }
        gradlePlugin { plugins {
            register("a") { id = libs.plugins.shop.app.get().pluginId; implementationClass = "shop.Phone" }
            register("b") { id = "shop.watch"; implementationClass = "shop.Watch" }
        } }""",
    "tools/src/main/kotlin/Phone.kt": """class Phone : Plugin<Project> {
        override fun apply(target: Project) = with(target) {
            pluginManager.apply("com.android.application")
            extensions.configure<ApplicationExtension> { configureAndroid(this); defaultConfig.targetSdk = 35 }
        } }""",
    "tools/src/main/kotlin/Watch.kt": "class Watch { fun apply() { android { defaultConfig.targetSdk = 36 } } }",
    "tools/src/main/kotlin/Android.kt": """fun Project.configureAndroid(it: CommonExtension<*, *>) {
            it.apply { defaultConfig { minSdk = 23 } }
        }
        fun Project.configureOld() { android { defaultConfig { minSdk = 9 } } }""",
    KTS: "plugins { alias(libs.plugins.shop.app) }",
}
SPELLINGS = {
    "calls": {APP: gradle("minSdkVersion(23) // minSdk 9\ntargetSdkVersion 35\n/* targetSdk 36 */")},
    "release": {KTS: gradle("minSdk { version = release(23) }\ntargetSdk {\nversion = release(35)\n}")},
    "typed constant": {
        KTS: levels("Sdk.MIN", "Sdk.TARGET"),
        "buildSrc/src/main/kotlin/Sdk.kt": "object Old { const val MIN = 9 }\n"
        "object Sdk {\n const val MIN: Int = 23\n const val TARGET: Int = 35\n}",
    },
    "java constant": {
        APP: levels("V.LOW", "V.HIGH"),
        "buildSrc/src/main/java/V.java": "class V { static final int LOW = 23; static final int HIGH = 35; }",
    },
    "local": {KTS: "val low: Int = 23\nval high by extra(35)\n" + levels("low", "high")},
    "ext": {
        APP: levels("rootProject.ext.minSdk", 'rootProject.extra["high"] as Int'),
        "build.gradle": "buildscript { ext { minSdk = 23 } }\next.high = 35",
    },
    "map": {
        APP: levels("versions.low", "versions['high']"),
        "build.gradle": "apply from: 'gradle/v.gradle'",
        "gradle/v.gradle": "ext.versions = [\n low : 23,\n 'high': 35,\n]",
    },
    "property": {
        KTS: levels('providers.gradleProperty("sdk.low").get().toInt()', "Integer.parseInt(project.HIGH)"),
        "gradle.properties": "\ufeff# HIGH=36\r\nsdk.low = 23\r\nHIGH=35\r\n",
    },
    "delegate": {
        KTS: "val low: String by project\n" + levels("low.toInt()", '(findProperty("high") as String?)?.toInt() ?: 35'),
        "gradle.properties": "low=23",
    },
    "catalog": {
        KTS: levels('libs.findVersion("sdk-min").get().toString().toInt()', "libs.versions.sdk.target.get().toInt()"),
        CATALOG: '[versions]\nsdk-min = "23"\nsdk-target = "35" # or 36\n',
    },
    "compileSdk": {APP: gradle("minSdk 23\ntargetSdk compileSdk", android="compileSdk 35\nlint { targetSdk 36 }")},
    "applied": {
        APP: "apply plugin: 'com.android.application'\napply from: \"$rootDir/common.gradle\"",
        "common.gradle": "android.defaultConfig.minSdk = 23\nandroid { defaultConfig { targetSdk 35 } }",
    },
    "subprojects": {
        APP: gradle("targetSdk 35"),
        "build.gradle": "subprojects { afterEvaluate { android { defaultConfig { minSdk 23; targetSdk 36 } } } }",
    },
    "flavours": {APP: gradle("minSdk 26\ntargetSdk 35", android="productFlavors { old { minSdk 23 }\n now {} }")},
    "convention class": CONVENTION,
    "convention script": {
        KTS: 'plugins { id("shop.phone") }',
        "buildSrc/src/main/kotlin/shop.phone.gradle.kts": levels(23, 35),
    },
    "flutter": {APP: levels(23, "flutter.targetSdkVersion"), ".fvmrc": '{"flutter": "3.29.1"}'},
    "manifest": {
        "app/res/values/a.xml": "<resources/>",
        "app/AndroidManifest.xml": manifest(
            head='<uses-sdk android:minSdkVersion="23" android:targetSdkVersion="35"/>'
            '<category android:name="android.intent.category.LAUNCHER"/>'
        ),
    },
    "settings": {APP: levels("low()", "high()"), ".crashguard.toml": 'min_sdk = 23\ntarget_sdk = { ":app" = "35" }'},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_sdk_levels_however_they_are_set(repo, spelling):
    repo.commit(SPELLINGS[spelling])
    assert "app: minSdk 23, targetSdk 35 (from " in repo.crashguard("doctor").out
    repo.stage({f"{SRC}/Pending.kt": PENDING, f"{SRC}/Channel.kt": CHANNEL})
    assessment = repo.check()
    assert (rules(assessment), assessment["missing"]) == ([MUTABILITY, "api-level"], [])


def test_flutter_that_is_not_pinned_is_a_current_one(repo):
    repo.commit({"android/app/build.gradle": levels("flutter.minSdkVersion", "flutter.targetSdkVersion")})
    repo.stage({"android/app/src/main/kotlin/x/Pending.kt": PENDING})
    assert rules(repo.check()) == [MUTABILITY]


def test_each_app_has_its_own_levels_and_gives_them_to_its_libraries(repo):
    repo.commit(
        {
            APP: gradle(dependencies="implementation(projects.core.userData)"),
            "sample/build.gradle": gradle("targetSdk 28", dependencies="api project(':old')\napi project(':both')"),
            "core/user-data/build.gradle": library("api project(':both')"),
            "both/build.gradle": library(),
            "old/build.gradle": library(),
        }
    )
    modules = ("app", "both", "core/user-data", "old", "sample")
    repo.stage({f"{module}/src/main/java/x/Pending.kt": PENDING for module in modules})
    assert [path.partition("/src")[0] for _, path in found(repo.check())] == ["app", "both", "core/user-data"]


@pytest.mark.parametrize(
    ("path", "text", "expression"),
    [
        ("gradle.properties", "high={}", "high.toInt()"),
        (CATALOG, '[versions]\nhigh = "{}"', "libs.versions.high.get()"),
    ],
)
def test_raising_the_target_is_blamed_for_old_code(repo, path, text, expression):
    repo.commit({APP: levels(21, expression), path: text.format(30), f"{SRC}/Pending.kt": PENDING})
    repo.commit({path: text.format(31)})
    repo.commit({path: text.format(32)})
    assert [found(row) for row in repo.history()] == [[], [(MUTABILITY, path)], []]


@pytest.mark.parametrize("expression", ["latest(31)", 'System.getenv("SDK").toInt()', "30 + 5", "Other.HIGH", "a"])
def test_a_level_that_cannot_be_known_is_said_once_and_only_when_it_matters(repo, expression):
    repo.commit({APP: "def a = b\ndef b = a\next.HIGH = 35\n" + levels(21, expression), f"{SRC}/A.kt": "class A"})
    assert repo.check("HEAD")["missing"] == []
    repo.commit({f"{SRC}/Pending.kt": PENDING, f"{SRC}/Other.kt": PENDING})
    (note,) = repo.check("HEAD")["missing"]
    assert MUTABILITY in note and "`target_sdk`" in note
    doctor = repo.crashguard("doctor").out
    assert "targetSdk unknown" in doctor and note in doctor
    repo.write({".crashguard.toml": "target_sdk = 35"})
    assert (rules(repo.check("HEAD")), repo.check("HEAD")["missing"]) == ([MUTABILITY] * 2, [])


@pytest.mark.parametrize("value", ["0", "true", '"new"', "35.5", "[35]", "{ app = 350 }"])
def test_a_level_in_the_settings_is_checked(repo, value):
    repo.write({".crashguard.toml": f"target_sdk = {value}"})
    result = repo.crashguard("check")
    assert (result.status, "an API level such as 35" in result.err) == (2, True)


def test_a_history_sees_the_build_of_each_commit(repo):
    fakes = {"fakes/build.gradle": library()}
    for number, configuration in enumerate(("testApi", "api", "api", "testApi", "testApi")):
        repo.commit(fakes | uses(f"{configuration} project(':fakes')"))
        repo.commit({f"fakes/src/main/java/x/S{number}.kt": STOPS.replace("Screen", f"S{number}")})
    rows = repo.history()
    assert [len(row["findings"]) for row in rows[1::2]] == [0, 1, 1, 0, 0]
    assert rows == [repo.check(row["commit"]) for row in rows]


def test_a_resource_that_the_build_defines_has_a_default(repo):
    title = '<resources><string name="title">a</string></resources>'
    repo.commit({APP: gradle(), "app/src/main/res/values-de/strings.xml": title})
    repo.stage({f"{SRC}/A.kt": "package x\n\nfun title(): Int {\n    return R.string.title\n}\n"})
    assert rules(repo.check()) == ["resource-without-default"]
    repo.stage({APP: gradle('resValue "string", "title", "Shop"')})
    assert rules(repo.check()) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [("coreLibraryDesugaringEnabled true", True), ("isCoreLibraryDesugaringEnabled = true", True), ("", False)],
)
def test_desugaring_is_the_apps(line, expected):
    files = {APP: gradle(android=f"compileOptions {{ {line} }}"), "a/build.gradle": library()}
    assert project_of(files).desugars("a/src/main/java/A.kt") is expected


def test_doctor_lists_the_modules_and_what_it_leaves_out(repo):
    sources = ("app/src/test/java", "fakes/src/main/java", "third_party/z", "app/src/main/java/old")
    repo.commit({"fakes/build.gradle": library(), **uses("testApi project(':fakes')")})
    repo.stage({f"{root}/A.kt": "class A" for root in sources} | {".crashguard.toml": 'exclude = ["old"]'})
    assert [" ".join(row.split()) for row in repo.crashguard("doctor").out.splitlines()[-7:]] == [
        "ok app app: minSdk 21, targetSdk 35 (from app/build.gradle)",
        "ok modules 1: app",
        "ok left out named in `exclude`: 1 source file in src/main",
        "ok left out only tests or tools use it: 1 source file in fakes",
        "ok left out tests: 1 source file in src/test",
        "ok left out vendored or generated: 1 source file in third_party/z",
        "ok rules all can run",
    ]


PIECES = """{ } ( ) [ ] " ' /* // = , . ?: ? : $ \\ a 35 minSdk targetSdk defaultConfig productFlavors sourceSets
    srcDir id apply from plugins project dependencies includeBuild implementationClass fun class
    namespace '..' 'build.gradle'"""


@given(st.lists(st.sampled_from([*PIECES.split(), "\n", " ", "\0"]), max_size=40).map("".join))
@settings(max_examples=300)
def test_no_script_breaks_the_reader(text):
    scripts = ("settings.gradle", "build.gradle", "a/build.gradle", "buildSrc/src/main/kotlin/a.gradle.kts", CATALOG)
    project = project_of(dict.fromkeys(scripts, text) | {APP: gradle(text, dependencies=text)})
    assert project.kind(f"{SRC}/A.kt") == "kotlin"
    assert project.kind("a/src/main/java/A.kt") in ("kotlin", None)
    assert all(0 < level.number < 100 for level in filter(None, [project.level("a/vendor/A.kt", "minSdk")]))
