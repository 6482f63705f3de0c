"""Ways to write a Java or Kotlin file differently, with the same meaning.

Each choice depends on the seed and on the code at that place alone, so both sides of a change are rewritten alike.
"""

from rewrites.expressions import extract_constants, flip_comparisons, wrap_lines
from rewrites.file import LANGUAGES, File
from rewrites.names import insert_base_classes, rename_variables
from rewrites.statements import extract_locals, return_early

REWRITES = [
    return_early,
    flip_comparisons,
    extract_locals,
    extract_constants,
    rename_variables,
    insert_base_classes,
    wrap_lines,
]


def rewrite_app(files, rewrite, seed):
    result = dict(files)
    for path, text in files.items():
        if path.rpartition(".")[2] in LANGUAGES:
            file = File(path, text, seed)
            result |= {path: file.edited(rewrite(file))} | file.new_files
    return result
