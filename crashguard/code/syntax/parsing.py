"""From the text of a file to its tree. A commit seldom holds both languages, so each is loaded when it is met."""

from collections.abc import Callable

from ast_grep_py import SgNode, SgRoot

from crashguard.code.syntax.tree import FileTree, lines_of


def parse(text: str, language: str) -> FileTree:
    """Never fails: what does not parse is left out, and its lines are in `unread`."""
    file, text = FileTree(language), text.replace("\0", " ") + "\n"
    try:
        if language == "java":
            from crashguard.code.syntax import java, java_declarations

            java_declarations.read_file(java.Java(file), _root(text, file), file)
        else:
            from crashguard.code.syntax import kotlin, kotlin_declarations, kotlin_gaps

            root = _root(kotlin_gaps.respell(text), file, kotlin_gaps.respell_further)
            kotlin_declarations.read_file(kotlin.Kotlin(file), root, file)
    except LookupError, ValueError:  # the parser's recovery leaves nodes that lack a part
        file.unread.append(range(text.count("\n")))
    return file


def _root(text: str, file: FileTree, respell: Callable[[str], str] = str) -> SgNode:
    def parsed(code: str) -> SgNode | None:
        root = SgRoot(code, file.language).root()
        return None if root.find(kind="ERROR") else root

    if root := parsed(text) or ((respelt := respell(text)) != text and parsed(respelt)):
        return root
    from crashguard.code.syntax.repair import repair

    text, file.unread[:] = repair(respelt, file.language, lambda code: parsed(code) is not None)
    root = SgRoot(text, file.language).root()
    file.unread += [lines_of(node) for node in root.find_all(kind="ERROR")]
    return root
