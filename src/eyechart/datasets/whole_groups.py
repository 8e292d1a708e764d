"""A dataset in which `--limit` and `--sample-shuffle` keep related questions together."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import accumulate, chain
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample


class WholeGroups(MemoryDataset):
    def __init__(self, samples: list[Sample], name: str, location: str) -> None:
        super().__init__(list(chain(*_groups(samples))), name, location)

    def __getitem__(self, index: int | slice) -> Any:
        """A slice has the groups that start in it, so slices that meet still share no question."""
        if isinstance(index, int):
            return self.samples[index]
        groups, wanted = _groups(self.samples), range(len(self.samples))[index]
        starts = accumulate(map(len, groups), initial=0)
        kept = [group for group, start in zip(groups, starts, strict=False) if start in wanted]
        return MemoryDataset(list(chain(*kept)), self.name, self.location, self.shuffled)

    def shuffle(self, seed: int | None = None) -> None:
        groups = _groups(self.samples)
        super().shuffle(seed)  # Only so that it counts as shuffled.
        random.Random(seed).shuffle(groups)
        self.samples = list(chain(*groups))


def _groups(samples: Iterable[Sample]) -> list[list[Sample]]:
    groups: dict[Hashable, list[Sample]] = defaultdict(list)
    for sample in samples:
        groups[(sample.metadata or {}).get("group", (sample.id,))].append(sample)
    return list(groups.values())
