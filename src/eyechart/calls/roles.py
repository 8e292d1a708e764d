"""Catching a `--model-role` that no task would use. Inspect accepts any name."""

from logging import getLogger

from inspect_ai.model import model_roles

from eyechart.errors import EyechartError
from eyechart.options import closest

logger = getLogger(__name__)

ROLES = ("grader", "guessers")
_SPELLINGS = {role: role for role in ROLES} | {
    "judge": "grader",
    "scorer": "grader",
    "evaluator": "grader",
    "panel": "guessers",
    "players": "guessers",
}


def check_roles(needed: str) -> None:
    """Refuse a role that is meant for `needed` under another name, while `needed` is unbound."""
    bound = model_roles()
    for role in () if needed in bound else bound:
        if _meant(role) == needed:
            raise EyechartError(f"--model-role {role}: there is no such role.{_advice(role)}")


def warn_of_unknown_roles() -> None:
    """Only a warning: another task of the same command, or the user's solver, may use it."""
    for role in model_roles().keys() - ROLES:
        logger.warning(f"--model-role {role} is not used by eyechart.{_advice(role)}")


def _meant(role: str) -> str | None:
    return _SPELLINGS.get(closest(role, _SPELLINGS) or "")


def _advice(role: str) -> str:
    if meant := _meant(role):
        return f" Did you mean --model-role {meant}=…?"
    return f" Its roles are {' and '.join(ROLES)}."
