"""Which features are the same in an app's source and in its APK. models/grade.md has the figures.

python benchmarks/source_and_apk.py APK CLONE REVISION FOLDER [APK CLONE REVISION FOLDER ...]
"""

import sys
from contextlib import closing

from crashguard.appq.built.apk.features import inspect
from crashguard.appq.built.apk.layout_graph import static_graph
from crashguard.appq.built.apk.layouts import layouts_of
from crashguard.appq.built.grading.source_tree import read_source
from crashguard.appq.built.views.graph import view_vector
from crashguard.appq.sources import commit_files
from crashguard.git.objects import BlobReader
from crashguard.git.repository import repository_at


def features(app, graph):
    return {
        "view vector": view_vector(graph),
        "layouts": len(graph.views),
        "permissions": app.system_permissions,
        "activities": len(app.activities),
        "images": app.images,
        "media": app.media,
        "ad libraries": len(app.ad_libraries),
    }


def compare(apk, clone, revision, folder):
    built = features(app := inspect([apk]), static_graph(layouts_of([apk])))
    with closing(BlobReader(repo := repository_at(clone))) as reader:
        files = commit_files(repo, revision, reader)
        own = files._replace(paths=[path for path in files.paths if path.startswith(folder.lstrip("."))])
        source = features(*read_source(own, app.package))
    cells = {
        name: "same"
        if built[name] == source[name]
        else "differs"
        if name == "view vector"
        else f"{source[name]}, {value}"
        for name, value in built.items()
    }
    return {"App": app.package, **cells}


if __name__ == "__main__":
    rows = [compare(*sys.argv[start : start + 4]) for start in range(1, len(sys.argv), 4)]
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(cells)} |")
