"""A model, and the JSON file that holds it. docs/model-format.md describes the format."""

import json
import os
import posixpath
import zlib
from collections.abc import Mapping, Sequence
from math import exp, hypot, isfinite, log, log1p, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from crashguard.errors import UserError
from crashguard.features.lines import NUMBERS, Line
from crashguard.files import bundled
from crashguard.git.repository import Repository
from crashguard.model.trees import Trees, unpack
from crashguard.settings import Settings

if TYPE_CHECKING:
    from crashguard.findings.lessons import Lesson

FORMAT, VERSION = "crashguard-model", 2
OWN_MODEL = ".crashguard-model.json"
SHIPPED = "shipped"
SCORING = ("quantiles", "lines", "forests")
_MAX_WEIGHTS = 1e12
_FLOOR = 1e-5
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class Prediction(NamedTuple):
    probability: float
    shares: dict[str, float]  # how much each input moved it


def logit(probability: float) -> float:
    bounded = min(max(probability, _FLOOR), 1 - _FLOOR)
    return log(bounded / (1 - bounded))


def logistic(odds: float) -> float:
    return 1 / (1 + exp(-max(odds, -50)))


def summarise(line_scores: Sequence[float]) -> dict[str, float]:
    """What the forest is told about the line model's verdicts."""
    total = sum(line_scores)
    return {
        "lines.total": total,
        "lines.top": max(line_scores, default=0),
        "lines.mean": total / max(1, len(line_scores)),
    }


class Model:
    """`stored` is the file's own content, and `data` what scores: the shipped model, if the file has only lessons."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.checksum = name, zlib.crc32(content)
        self._trees: dict[str, Trees] = {}
        try:
            self._read(json.loads(content))
        except DAMAGE as error:
            raise self._broken(error) from None

    def _read(self, data: dict[str, Any]) -> None:
        if data["format"] != FORMAT:
            raise ValueError("it is another kind of file")
        if data["version"] not in (1, VERSION):
            versions = f"version {data['version']!r}, and this release reads up to {VERSION}"
            raise UserError(f"model {self.name} has {versions}; upgrade crashguard")
        self.stored, self.lessons = data, self._lessons_in(data)
        if not data.keys().isdisjoint(("lessons", "learnt")) and data.keys().isdisjoint(SCORING):
            shipped = _shipped_content()
            data, self.checksum = json.loads(shipped), zlib.crc32(shipped, self.checksum)
        self.data, self.description = data, str(data["description"])
        self.trained_until = int(data.get("trained_until", 0))
        self.quantiles = [float(value) for value in data["quantiles"]]
        self._forests = data["forests"]
        lines = data["lines"]
        self._bias = float(lines["bias"])
        weights = unpack("f", lines["weights"])
        self._weights = dict(zip(lines["tokens"].split("\n"), weights, strict=True))
        numbers = (lines["numbers"].get(name, {"weight": 0, "typical": 0}) for name in NUMBERS)
        self._numbers = [(float(number["weight"]), float(number["typical"])) for number in numbers]
        sizes = hypot(self._bias, *weights, *(number for pair in self._numbers for number in pair))
        if not (sizes < _MAX_WEIGHTS and self.quantiles and all(0 <= value <= 1 for value in self.quantiles)):
            raise ValueError("it holds impossible numbers")
        self.predict({}, with_pmd=False)

    def _lessons_in(self, data: dict[str, Any]) -> tuple[Lesson, ...]:
        if "lessons" not in data:
            return ()
        from crashguard.model.lessons import Book  # most hooks need not load it

        try:
            return Book.from_data(data).lessons
        except ValueError as error:
            raise UserError(f"model {self.name}: {error}") from None

    def _broken(self, error: Exception) -> UserError:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        if isinstance(error, json.JSONDecodeError) and '"lessons"' in error.doc:  # so it may be edited by hand
            return UserError(f"model {self.name} is broken ({cause}); correct its JSON there")
        cure = "delete it" if self.name == OWN_MODEL else "remove `model` from the settings"
        return UserError(f"model {self.name} is broken ({cause}); restore it, or {cure}")

    def score_lines(self, lines: Sequence[Line]) -> list[float]:
        """For each line, the chance that a crash fix will have to change it."""
        weights, scores = self._weights, []
        context, context_odds = None, 0.0
        for line in lines:
            if line.context is not context:
                context = line.context
                context_odds = self._bias + sum([weights[token] for token in context if token in weights])
            odds = context_odds + sum([weights[token] for token in line.words if token in weights])
            for (weight, typical), value in zip(self._numbers, line.numbers, strict=True):
                odds += weight * (log1p(value) if value == value else typical)
            scores.append(logistic(odds))
        return scores

    def predict(self, inputs: Mapping[str, float], with_pmd: bool) -> Prediction:
        which = "with_pmd" if with_pmd and "with_pmd" in self._forests else "without_pmd"
        try:
            forest = self._forests[which]
            if which not in self._trees:
                self._trees[which] = Trees.from_data(forest["trees"])
            trees, names = self._trees[which], forest["inputs"]
            shares = [0.0] * len(names)
            votes = trees.total([inputs.get(name, nan) for name in names], shares)
            calibration = forest["calibration"]
            probability = logistic(calibration["slope"] * logit(votes / len(trees.roots)) + calibration["intercept"])
            if not isfinite(probability + sum(shares)):
                raise ValueError("it gives no probability")
        except DAMAGE as error:
            raise self._broken(error) from None
        scale = probability / max(votes, _FLOOR)
        return Prediction(probability, {name: share * scale for name, share in zip(names, shares, strict=True)})


def load_model(repo: Repository, settings: Settings) -> Model:
    """The one that the settings name, or else the app's own, or else the shipped one."""
    return _apps_model(repo, settings) or shipped_model()


def load_lessons(repo: Repository, settings: Settings) -> tuple[Lesson, ...]:
    return model.lessons if (model := _apps_model(repo, settings)) else ()


def _apps_model(repo: Repository, settings: Settings) -> Model | None:
    if not (name := settings.model):
        own = repo.read_file(OWN_MODEL)
        return None if own is None else Model(OWN_MODEL, own)
    path = os.path.expanduser(name)
    holder = repo._replace(bare=False) if os.path.isabs(path) else repo
    if (content := holder.read_file(posixpath.normpath(path))) is None:
        cause = f"it is not in commit {repo.trusted}" if holder.bare else "there is no such file"
        raise UserError(f"cannot read model {name}: {cause}; correct `model` in the settings")
    return Model(name, content)


def shipped_model() -> Model:
    return Model(SHIPPED, _shipped_content())


def _shipped_content() -> bytes:
    with open(bundled("models", "crash.json"), "rb") as file:
        return file.read()
