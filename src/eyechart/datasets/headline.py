"""How a benchmark's authors make one number of its answers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from eyechart.datasets.questions import Question, Questions
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.store.figures import PLAIN, Weighting


@dataclass(frozen=True)
class Headline:
    """docs/python.md describes each field. The default is the share of questions that are right."""

    about: str | Mapping[str, str] = ""
    _: KW_ONLY
    mean_of: str | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    all_of: str | None = None
    group_size: int = 1
    only: Callable[[Question], bool] = lambda _: True

    def weightings(
        self, questions: Questions, lost: Sequence[Question] = ()
    ) -> dict[int | str, Weighting]:
        """`lost` can't be asked, and still belong to their groups."""
        counted = list(filter(self.only, questions.values()))
        groups = [label(question, self.all_of) for question in counted]
        sizes, weightings = Counter(groups), {}
        sizes.update(label(question, self.all_of) for question in filter(self.only, lost))
        for question, group in zip(counted, groups, strict=True):
            part = label(question, self.mean_of) or ""
            size = 1 if group is None else max(sizes[group], self.group_size)
            weightings[question.id] = Weighting(part, self._weight(question, part), group, size)
        return weightings

    def _weight(self, question: Question, part: str) -> float:
        if not self.weights:
            return 1
        known = {name.casefold(): weight for name, weight in self.weights.items()}
        if part.casefold() not in known:
            raise EyechartError(
                f"Question {question.id} has the {self.mean_of} {part!r}, and the score has "
                f"weights only for {', '.join(self.weights)}."
            )
        return known[part.casefold()]


def label(question: Question, name: str | None) -> str | None:
    """`name` is "category", "group", "image" or a key of the question's details."""
    if name == "image":
        return None if question.lacks_images else sha256_of(question.pictures.identities)[:16]
    own = {"category": question.category, "group": question.group}
    value = {**question.details, **own}.get(name or "")
    return None if value in (None, "") else str(value)


def with_weightings(
    questions: Questions,
    figures: Mapping[str, Headline],
    cluster_by: str | None,
    lost: Sequence[Question] = (),
) -> Questions:
    """`questions`, each with its cluster and its place in each of `figures`."""
    by_figure = {name: figure.weightings(questions, lost) for name, figure in figures.items()}
    placed = {}
    for id, question in questions.items():
        weightings = {name: each[id] for name, each in by_figure.items() if id in each}
        cluster = label(question, cluster_by)
        is_plain = weightings == PLAIN and cluster is None
        placed[id] = (
            question if is_plain else replace(question, weightings=weightings, cluster=cluster)
        )
    return placed
