"""Marking a point or a box, in the coordinates that the run's calibration found."""

from contextlib import suppress

from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.health import running
from eyechart.calls.replies import is_cut_off, reply_with_calls
from eyechart.calls.resume import CALIBRATION
from eyechart.errors import EyechartError
from eyechart.media.images import BadImage, from_base64, in_worker
from eyechart.media.overlay import WHOLE, overlay
from eyechart.rules.boxes import Box, judge
from eyechart.rules.coordinates import Calibration, Convention, Pointed
from eyechart.rules.points import read_location
from eyechart.scorers import scores
from eyechart.scorers.scores import rescorable, scored, unanswered
from eyechart.solvers.attachments import SENT_SIZE
from eyechart.solvers.calibration import CALIBRATION_SPENT, CLOSE_UP, first_image
from eyechart.store.marks import POINTED, Outcome

_VERDICTS = {"hit": "It hits", "near": "It is a near miss of", "far": "It is away from"}


@rescorable(scores.WHOLE_MARKS)
def point_match(coordinates: str | None = None) -> Scorer:
    """A point must be inside the target, and a box have an IoU with it of at least 0.5.

    `coordinates` takes the place of the run's own convention.
    """
    stated = Calibration(str(Convention.named(coordinates)), "stated") if coordinates else None

    async def score(state: TaskState, target: Target) -> Score:
        return await mark_pointing(state, stated)

    return score


def pointed_in(state: TaskState, stated: Calibration | None = None) -> Pointed:
    """With no verdict yet."""
    rule, frame = state.metadata["rule"], state.metadata.get("target_frame")
    said = read_location(reply_with_calls(state.output), rule == "box", is_cut_off(state.output))
    said = said if said and (rule == "point" or len(said.numbers) == 4) else None
    calibration = stated or state.store.get(CALIBRATION) or Calibration("pixels", "asked")
    return Pointed.of([rule, said, state.store.get(SENT_SIZE, frame), frame, calibration, ""])


async def mark_pointing(state: TaskState, stated: Calibration | None = None) -> Score:
    pointed, targets = pointed_in(state, stated), list(map(Box.of, state.target))
    name = pointed.calibration.coordinates
    if not pointed.size and Convention.named(name).kind != "pixels":
        raise EyechartError(
            f"Question {state.sample_id} has no image and no image size, which {name} needs. "
            "Import its replies with --dataset."
        )
    if place := pointed.place():
        verdict = judge(pointed.rule, place, targets)
        overlap = f", with an IoU of {max(map(place.overlap, targets)):.2f}"
        shown = place if pointed.rule == "box" else place.centre
        answer, pointed = str([round(each) for each in shown]), pointed._replace(verdict=verdict)
        explanation = f"In the image's own pixels, read as `{name}`, the answer is {answer}. "
        explanation += f"{_VERDICTS[verdict]} the target{overlap * (pointed.rule == 'box')}."
        marked = scored(state, verdict == "hit", answer, explanation)
    else:
        why, reason = f"No answer: the reply gives no {pointed.rule}.", scores.UNREADABLE
        marked = unanswered(state) or scored(state, Outcome.NO_ANSWER, "", why, reason=reason)
    notes = marked.metadata = marked.metadata or {}
    if CALIBRATION_SPENT in state.store:
        notes["calibration_usage"] = state.store.get(CALIBRATION_SPENT)
    if CALIBRATION in state.store or notes["outcome"] != Outcome.MISSING:
        notes |= {POINTED: list(pointed), "coordinates": name}
    if pointed.size and running().logs_images:
        with suppress(BadImage):
            drawn = await in_worker(_overlays, state, pointed, targets)
            marked.explanation = f"{marked.explanation}{drawn}"
    return marked


def shares(pointed: Pointed, box: Box) -> Box:
    width, height = pointed.size or (1, 1)
    return box.scaled(1 / width, 1 / height)


def answer_in_shares(pointed: Pointed) -> Box | None:
    """A box that was given for a point stands for its centre."""
    place = pointed.place()
    return place and shares(pointed, place if pointed.rule == "box" else Box.around(place.centre))


def _overlays(state: TaskState, pointed: Pointed, targets: list[Box]) -> str:
    pictures = [(sent, WHOLE)] if (sent := first_image(state)) else []
    pictures += filter(None, [state.store.get(CLOSE_UP)])
    boxes, said = [shares(pointed, box) for box in targets], answer_in_shares(pointed)
    at_hand = ((from_base64(uri), shown) for uri, shown in pictures if uri.startswith("data:"))
    drawn = " ".join(f"![]({overlay(*picture, boxes, said)})" for picture in at_hand)
    return drawn and f"{scores.OVERLAYS}{drawn}"
