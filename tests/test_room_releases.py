"""A database version that no tag holds has reached no user."""

import pytest

from examples import read

CHANGE = """fires
@@ Db.kt
import androidx.room.*
@Entity class User(
  @PrimaryKey val id: Int,
+  val name: String,
)
@Database(entities = [User::class], version = 2)
abstract class Db : RoomDatabase()
fun open(context: Context) = Room.databaseBuilder(context, Db::class.java, "users").build()
"""


@pytest.mark.parametrize(("tagged", "severity"), [("version = 2", "error"), ("version = 1", "warning")])
def test_a_changed_table_is_an_error_once_its_version_is_tagged(repo, tagged, severity):
    example = read("room-schema-changed", CHANGE)
    repo.commit({path: text.replace("version = 2", tagged) for path, text in example.before.items()})
    repo.git("tag", "1.0")
    repo.commit(example.before | {"notes.txt": "Later\n"})
    repo.stage(example.after)
    assert [each["severity"] for each in repo.check()["findings"]] == [severity]
