"""A changed table is an error only where users may have that version of the database."""

import pytest
from conftest import SRC

GRADLE = "android {\n defaultConfig {\n  applicationId 'x'\n  versionCode %d\n }\n}\n"
DATABASE = """package x
@Database(entities = [Song::class], version = %d)
abstract class Db : RoomDatabase()
fun open(c: Context) = Room.databaseBuilder(c, Db::class.java, "db").fallbackToDestructiveMigration().build()
"""
SONG = "package x\n@Entity\nclass Song(@PrimaryKey val id: Long%s)\n"
RAISE, RELEASE = {f"{SRC}/Db.kt": DATABASE % 2}, {"app/build.gradle": GRADLE % 2}


@pytest.mark.parametrize(
    ("steps", "days_later", "expected"),
    [
        ([], 0, "error"),
        ([RAISE, RELEASE], 0, "error"),
        ([RELEASE, RAISE], 0, "hint"),
        ([RELEASE, RAISE], 100, "error"),
        ([RAISE], 0, "warning"),
    ],
)
def test_the_tier_follows_from_the_ancestors(repo, steps, days_later, expected):
    repo.commit({"app/build.gradle": GRADLE % 1, f"{SRC}/Db.kt": DATABASE % 1, f"{SRC}/Song.kt": SONG % ""})
    for files in steps:
        repo.commit(files)
    repo.commit({f"{SRC}/Song.kt": SONG % ", val title: String"}, days=1 + days_later)
    repo.git("tag", "v9", "HEAD~")
    assessment = repo.check("HEAD")
    assert [each.get("severity", "hint") for each in assessment["findings"] + assessment["hints"]] == [expected]
