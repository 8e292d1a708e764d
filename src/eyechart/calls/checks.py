"""Catching the roles and settings that Inspect would accept, and then pass over in silence."""

from logging import getLogger

from inspect_ai.model import GenerateConfig, Model, ModelName, model_roles

from eyechart.calls.faults import REMEDIES
from eyechart.calls.signals import Meaning
from eyechart.errors import EyechartError
from eyechart.inspect_internals import extra_body_fields, openai_protocol
from eyechart.options import closest
from eyechart.redaction import from_log
from eyechart.store.settings import unsent

logger = getLogger(__name__)

ROLES = ("grader", "guessers")
_SPELLINGS = {
    **dict.fromkeys(("grader", "judge", "scorer", "evaluator"), "grader"),
    **dict.fromkeys(("guessers", "panel", "players"), "guessers"),
}
# One command often sets these for several vendors' models. `compare` leaves them out instead.
_CUSTOMARY = {"temperature", "top_p", "seed"}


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


def check_settings(model: Model) -> None:
    """Raise if a setting would be dropped, and the run then reported as if it had been sent."""
    given = model.config.model_dump(exclude_none=True).keys() - _CUSTOMARY
    may_matter = given & {"extra_body", *unsent("responses")}
    is_responses = bool(may_matter) and openai_protocol(model.api) == "responses"
    protocol = "responses" if is_responses else ModelName(model).api
    names = sorted(given & unsent(protocol))
    if (body := model.config.extra_body) and (fields := extra_body_fields(protocol)) is not None:
        names += [f"extra_body.{name}" for name in body if name not in fields]
    if names:
        other = " For a compatible server, name the model openai-api/SERVICE/NAME." * is_responses
        raise EyechartError(
            f"{model} can't be sent {', '.join(names)}. {REMEDIES[Meaning.NO_SETTING]}{other}"
        )


def body_settings(model: Model, config: GenerateConfig) -> dict[str, object]:
    """Those of `config` that a compatible server takes, and that Inspect leaves out."""
    given = config.model_dump(include={"top_k", "best_of", "verbosity"}, exclude_none=True)
    return given if given and openai_protocol(model.api) == "chat" else {}


def with_secrets(model: Model, config: GenerateConfig) -> GenerateConfig:
    """`config` with the secrets that a log has left out of it."""
    try:
        # Anthropic's provider takes one as a model argument, and keeps it.
        logged = model.model_args.get("extra_body")
        for name, value in vars(model.api).items() if logged else ():
            if value == logged:
                setattr(model.api, name, from_log(logged))
        fields = {name: from_log(getattr(config, name)) for name in ("extra_body", "extra_headers")}
    except KeyError as error:
        raise EyechartError(
            f"The settings of {model} hold a secret, which logs don't keep. Put it in the "
            f"environment variable {error.args[0]}, and try again."
        ) from None
    return config.model_copy(update=fields)
