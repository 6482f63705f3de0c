"""What a check finds."""

from typing import NamedTuple

_OF_UPDATES = {
    "lower-version-code": "a lower versionCode",
    "another-signer": "another signer",
    "debuggable": "debuggable",
}


class Fault(NamedTuple):
    kind: str
    subject: str  # a class, a library's path or a component; with the kind, it is the same in every build
    text: str
    cure: str
    doubt: str = ""  # why it may do no harm

    @property
    def title(self) -> str:
        return _OF_UPDATES.get(self.kind, self.subject)


def doubted(fault: Fault, *doubts: str) -> Fault:
    return fault._replace(doubt=next(filter(None, doubts), ""))
