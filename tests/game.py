"""Scripted players of Draw & Guess, and their scores worked out from the script alone."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from random import Random

import yaml
from inspect_ai import eval
from inspect_ai.log import read_eval_log

from eyechart.game.records import SeasonLogs
from eyechart.game.results.standings import standings
from tests.files import opened
from tests.wire_replies import Reply

PREFIXES = ("openai-api/wire/", "openai/", "anthropic/claude-", "google/gemini-")
LONG = 60
"""Seconds: a reply that no test waits for."""


def svg(drawer, word, extra=""):
    """A picture whose middle pixel says who drew what."""
    circle = f'<circle cx="50" cy="50" r="30" fill="rgb({drawer},{word // 256},{word % 256})"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{circle}{extra}</svg>'


@lru_cache(4096)
def read_picture(data):
    drawer, high, low = opened(data).convert("RGB").getpixel((256, 256))
    return drawer, 256 * high + low


def model(n):
    """Players go round the four protocols."""
    return f"{PREFIXES[n % 4]}p{n}"


@dataclass
class Script:
    words: list[str]
    skills: list[float] = field(default_factory=lambda: [0.9, 0.7, 0.5] * 3)
    fouls: dict[tuple[int, int], str] = field(default_factory=dict)
    """By drawer and word."""
    timeouts: set[tuple[int, int, int]] = field(default_factory=set)
    """Guesses, by guesser, drawer and word."""
    decoration: str = ""

    def turn(self, request):
        """(drawer, word) or (guesser, drawer, word); None for Inspect's trial of a model."""
        player = int(re.search(r"p(\d+)$", request.model)[1])
        if request.images:
            return player, *read_picture(request.images[0].data)
        word = re.search(r"(?:Draw: |词语：)(.+)$", request.text)
        return word and (player, self.words.index(word[1]))

    def turns(self, server):
        return Counter(filter(None, map(self.turn, server.requests)))

    def hits(self, guesser, drawer, word):
        chance = self.skills[guesser] * (0.5 + self.skills[drawer] / 2)
        lucky = Random(f"{guesser}/{drawer}/{word}").random() < chance
        return lucky and (guesser, drawer, word) not in self.timeouts

    def __call__(self, request):
        turn = self.turn(request) or ()
        if len(turn) == 2:
            drawing = svg(*turn, self.decoration)
            return {
                None: Reply(
                    f"Here:\n```svg\n{drawing}\n```", output_tokens=900, reasoning_tokens=300
                ),
                "timeout": Reply(drawing, delay=LONG),
                "truncated": Reply(drawing, finish="length"),
                "invalid": "I can't draw that.",
                "text": svg(*turn, '<text y="20">hint</text>'),
                "embedded": svg(*turn, '<image href="a.png"/>'),
                "blank": '<svg viewBox="0 0 9 9"></svg>',
            }[self.fouls.get(turn)]
        if turn in self.timeouts:
            return Reply(self.words[turn[2]], delay=LONG)
        return f"Hm.\nANSWER: {self.words[turn[2]] if turn and self.hits(*turn) else 'smudge'}"

    def all_turns(self, players, words=None):
        drawings = [(p, w) for p in players for w in words or range(len(self.words))]
        valid = [drawing for drawing in drawings if drawing not in self.fouls]
        return Counter([*drawings, *((p, *drawing) for p in players for drawing in valid)])

    def scores(self, player, ranked):
        """Draw, guess and self."""
        others, words = [p for p in ranked if p != player], range(len(self.words))

        def hit(guesser, drawer, word):
            return (drawer, word) not in self.fouls and self.hits(guesser, drawer, word)

        draw = [hit(p, player, w) for p in others for w in words]
        guess = [hit(player, p, w) for p in others for w in words if (p, w) not in self.fouls]
        own = [hit(player, player, w) for w in words]
        return tuple(sum(each) / len(each) if each else None for each in (draw, guess, own))


def write_words(words, name="words.csv", synonyms=None):
    rows = [f"{word},regular,{(synonyms or {}).get(word, '')}\n" for word in words]
    Path(name).write_text("word,zone,synonyms\n" + "".join(rows), encoding="utf-8")
    return name


def write_season(players, **settings):
    entries = [{"model": model(p)} if isinstance(p, int) else p for p in players]
    season = {"name": "s1", "words": "words.csv", "log_dir": "logs", "max_retries": 0} | settings
    Path("season.yaml").write_text(yaml.safe_dump(season | {"players": entries}, sort_keys=False))


def logged_rounds(log_dir):
    """From the logs alone, without the season's file."""
    logs = SeasonLogs.read(log_dir, "s1")
    return logs.rounds(logs.season)


def scores_in(log_dir):
    table = standings(logged_rounds(log_dir))
    return {row.player.name: (row.draw.value, row.guess.value, row.own.value) for row in table}


def run_games(drawers, guessers=(0, 1, 2), options=None, **args):
    """A log for each drawer. They all play at once."""
    drawers, named = (
        [model(p) if isinstance(p, int) else p for p in ps] for ps in (drawers, guessers)
    )
    usual = {"max_retries": 0, "model_roles": {"guessers": named} if named else None}
    args = {"words": "words.csv"} | args
    logs = eval("eyechart/draw_guess", drawers, task_args=args, **usual | (options or {}))
    return [read_eval_log(log.location, resolve_attachments=True) for log in logs]


def run_game(drawer=0, guessers=(0, 1, 2), options=None, **args):
    [log] = run_games([drawer], guessers, options, **args)
    return log
