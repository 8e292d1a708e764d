"""PerceptionBench's file on the hub, and its rows as questions."""

from eyechart.datasets.hub import HubFile

# The revision and hash are a third party's report, and are not confirmed.
PUBLISHED = HubFile(
    repo="moonshotai/PerceptionBench",
    name="PerceptionBench.jsonl",
    revision="6ba8c3135c7675ad6a5c141536a86b9460c70960",
    sha256="f84afb46c3c150b572481ca34b351d6afb1c31b98fef0c0c46d7659333573c47",
)
