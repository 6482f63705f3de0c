"""The files that tell R8 what to keep. Only rules read them: they are no input of the model."""

from crashguard.git.diff import Diff
from crashguard.project.layout import KEEP_SUFFIXES, never_ships
from crashguard.source.change import ChangeReader, FileChange
from crashguard.source.paths import matches


def changed_keep_rules(reader: ChangeReader, diff: Diff) -> list[FileChange]:
    files = (file for file in diff.compared if file.path.endswith(KEEP_SUFFIXES) and not file.unreadable)
    return [
        FileChange(file, reader.source(file.old_blob, "keep rules"), reader.source(file.new_blob, "keep rules"))
        for file in files
        if not never_ships(file.path) and not matches(file.path, reader.exclude)
    ]
