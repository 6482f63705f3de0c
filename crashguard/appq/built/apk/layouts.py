"""An APK's layouts. The resource table names them, because their paths may have been shrunk."""

from collections.abc import Iterator, Sequence

from crashguard.appq.built.apk.archive import open_apk
from crashguard.appq.built.apk.binary_xml import parse_xml
from crashguard.appq.built.apk.layout_graph import Layout
from crashguard.appq.built.apk.library_layouts import is_own
from crashguard.appq.built.apk.resources import layout_entries


def layouts_of(files: Sequence[str]) -> Iterator[Layout]:
    for path in files:
        with open_apk(path) as archive:
            names = set(archive.namelist())
            entries = layout_entries(archive)
            references = {f"@{number:08X}": f"@layout/{name}" for number, name, _, _ in entries}
            for _, name, qualifier, file in entries:
                if is_own(name) and file in names:
                    root = parse_xml(archive, file)
                    for element in root.iter():
                        element.attrib.update({k: references[v] for k, v in element.items() if v in references})
                    yield Layout(name, qualifier, root)
