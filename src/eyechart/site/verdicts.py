"""Who leads a board, and whether the lead is real, in a sentence."""

from collections.abc import Sequence

from eyechart.site.formats import percent
from eyechart.site.language import Text, joined, listed, say
from eyechart.site.site import Leader


def who_leads(leaders: Sequence[Leader]) -> Text:
    if not (ranked := [each for each in leaders if each.rank]):
        return say("lead.nobody")
    first, *others = ranked
    values = {"name": first.name, "score": percent(first.value)}
    if level := [each.name for each in others if each.rank == first.rank]:
        sentence = say("lead.unclear", others=listed(level), **values)
    elif others:
        next_best = {"next": others[0].name, "next_score": percent(others[0].value)}
        sentence = say("lead.real", **next_best, **values)
    else:
        sentence = say("lead.alone", **values)
    higher = [each.name for each in leaders if not each.rank and each.value > first.value]
    return joined([sentence, *(say("lead.unranked", names=listed(higher)) for _ in higher[:1])])
