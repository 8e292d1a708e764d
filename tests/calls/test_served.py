"""Who answered, and what it was asked."""

import pytest
from inspect_ai.model import ModelCost, ModelInfo, ModelUsage, get_model, set_model_info

from eyechart.store.cautions import served_warning
from eyechart.store.prices import with_reasoning
from tests.files import write_rows
from tests.game import Script, run_game, write_words
from tests.running import JUDGE, PROTOCOLS, STUDENT, is_judge, number, run, score, script
from tests.wire_replies import Reply


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("openai/gpt-6-luna", "gpt-6-luna-2026-08-07"),
        ("anthropic/claude-opus-5-5", "claude-opus-5-5-20260929"),
        ("openrouter/anthropic/claude-opus-5.5:nitro", "anthropic/claude-5.5-opus-20260929"),
        ("bedrock/us.anthropic.claude-opus-5-5-20260929-v1:0", "claude-opus-5-5-20260929"),
        ("anthropic/vertex/claude-opus-5-5@20260929", "claude-opus-5-5-20260929"),
        ("google/gemini-4-carbon", "models/gemini-4-carbon-001"),
        ("google/gemini-4-carbon-preview", "gemini-4-carbon-preview-09-2026"),
        ("mistral/mistral-large-latest", "mistral-large-2611"),
        ("openai-api/lab/Qwen/Qwen3-VL-8B", "/models/qwen3-vl-8b"),
        ("ollama/llava", "llava:latest"),
        ("openai-api/lab/any", ""),
    ],
)
def test_a_snapshot_or_another_spelling_is_the_same_model(asked, served):
    assert served_warning(asked, [served]) is None


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("google/gemini-2.5-pro", "gemini-3.8-flash"),
        ("openai/gpt-6", "gpt-6-luna-2026-08-07"),
        ("openai/gpt-6-luna", "gpt-6.1-luna"),
        ("anthropic/claude-opus-5", "claude-opus-5-5"),
        ("anthropic/claude-opus-4-5", "claude-opus-5-4"),
        ("openai/gpt-6-luna-2026-05-01", "gpt-6-luna-2026-08-07"),
        ("openai-api/lab/step-1000", "step-2000"),
        ("ollama/llava:7b", "llava:13b"),
    ],
)
def test_another_model_is_named(asked, served):
    assert served in str(served_warning(asked, [served]))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_rerouted_model_is_recorded_and_named_once(server, warnings, protocol):
    honest = script()
    server.reply = lambda r: Reply(honest(r), served="judge-0709" if is_judge(r) else "cheaper")
    notes = score(run(write_rows(3), PROTOCOLS[protocol]), 0).metadata
    assert (notes["served"], notes["judge_served"]) == (["cheaper"], "judge-0709")
    assert [text for text in warnings if "answered" in text] == [
        f"{PROTOCOLS[protocol]} was asked, but the server says that cheaper answered."
    ]


def test_a_model_that_changes_in_a_run_is_named(server, warnings):
    server.reply = lambda r: Reply("0", served=f"student-2026-0{1 + number(r) // 2}-01")
    run(write_rows(4), judge=None, args={"judge": "match"})
    assert ["changed during the run" in text for text in warnings] == [True]


def test_a_game_records_who_guessed_and_takes_half_an_emoji(server, warnings):
    players = Script(["apple"])
    write_words(players.words)
    guess = Reply("ANSWER: apple \ud83d", served="other")
    server.reply = lambda request: guess if request.images else players(request)
    [sample] = run_game(0, [4]).samples
    [made] = sample.store["eyechart:round"]["guesses"].values()
    assert (made["call"]["served"], score_of(sample)) == ("other", {"draw": 1})
    assert any("other answered" in text for text in warnings)


def score_of(sample):
    return sample.scores["synonym_match"].value


@pytest.mark.parametrize(
    ("output", "reasoning", "total", "billed"),
    [(5, 90, 105, 95), (5, None, 105, 95), (5, 90, 15, 95), (95, 90, 105, 95), (5, None, 0, 5)],
)
def test_reasoning_is_among_the_output_tokens_once(output, reasoning, total, billed):
    usage = ModelUsage(
        input_tokens=6,
        input_tokens_cache_read=4,
        output_tokens=output,
        reasoning_tokens=reasoning,
        total_tokens=total,
    )
    assert with_reasoning(usage).output_tokens == billed
    assert with_reasoning(with_reasoning(usage)) == with_reasoning(usage)


def test_reasoning_that_is_counted_apart_is_priced(server):
    name = "openai-api/wire/priced"
    cost = ModelCost(input=1e6, output=2e6, input_cache_read=0, input_cache_write=0)
    set_model_info(name, ModelInfo(cost=cost))
    server.reply = lambda _: Reply("0", input_tokens=10, output_tokens=5, reasoning_tokens=100)
    log = run(write_rows(1), name, judge=None, args={"judge": "match"})
    assert score(log, 0).metadata["usage"]["total_cost"] == 10 + 2 * 105


@pytest.mark.parametrize("judge", [None, JUDGE])
def test_a_judge_that_refuses_a_temperature_is_sent_none(server, warnings, monkeypatch, judge):
    monkeypatch.setenv("JUDGE_MODEL", "thinker")
    honest, no = script(), "Unsupported value: 'temperature' does not support 0.3 with this model."
    server.reply = lambda r: Reply(no, status=400) if "temperature" in r.params else honest(r)
    log = run(write_rows(3), judge=judge)
    assert [sample.scores["perception_judge"].value for sample in log.samples] == [1, 1, 1]
    assert sum("temperature" in request.params for request in server.requests) == 1
    assert ["refuses a temperature" in text for text in warnings] == [True]


def test_a_temperature_of_the_users_own_is_not_dropped(server):
    from inspect_ai.model import GenerateConfig

    server.reply = lambda _: Reply("invalid temperature: only 1 is allowed", status=400)
    log = run(write_rows(1), STUDENT, get_model(JUDGE, config=GenerateConfig(temperature=0)))
    assert (log.status, len(server.requests)) == ("error", 1)
