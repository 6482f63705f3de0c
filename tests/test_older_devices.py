"""What a change that lowers minSdk is told."""

from conftest import SRC

BUILD = 'android {{\n defaultConfig {{\n  applicationId "x"\n  minSdk {}\n  targetSdk 34\n }}\n}}\n'
CODE = """class Main : Activity() {
    fun start() = startForegroundService(intent)
    fun lock() = setShowWhenLocked(true)
}
"""


def test_it_names_the_calls_that_it_breaks_and_not_those_that_were_broken(repo):
    repo.commit({"app/build.gradle": BUILD.format(26), f"{SRC}/Main.kt": CODE})
    repo.stage({"app/build.gradle": BUILD.format(23)})
    [finding] = repo.check()["findings"]
    assert (finding["path"], finding["line"]) == ("app/build.gradle", 4)
    assert f"startForegroundService` (API level 26, {SRC}/Main.kt:2)" in finding["message"]
    assert "setShowWhenLocked" not in finding["message"]
