"""Questions on clips and documents, through Inspect and the vendors' SDKs."""

import base64
import io
import os
import re
import time
import zipfile
from pathlib import Path
from random import Random

import pytest
import yaml

from eyechart.calls.completion import complete
from eyechart.media import clips
from eyechart.tasks.video_mme import VIDEO_MME
from eyechart.tasks.video_mmmu import VIDEO_MMMU
from tests.catalog.copies import SMALL, Case, Published, img, outcomes
from tests.commands import as_json, eyechart, refused
from tests.files import opened, outside, picture
from tests.own_questions.sheets import ask, refusal, write
from tests.running import PROTOCOLS, STUDENT, command, counts, failure, inspect_eval, metrics, run
from tests.series.clips import number_in, shown, stamps, write_clip, write_document
from tests.wire_replies import Reply

CUES = "".join(
    f'{n + 1}\r\n00:00:0{n},000 --> 00:00:0{n},900\r\n<font color="white">Cue\r\n{n}</font>\r\n\r\n'
    for n in range(10)
)


def sheet(count=1, video=None, **cells):
    video = video or write_clip()
    rows = [{"video": video, "question": f"Q{n}: what?", "answer": "red"} for n in range(count)]
    return write([each | cells for each in rows], "q.csv")


@pytest.fixture
def asked(server):
    server.reply = lambda request: "red"
    return server.requests


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_frame_follows_its_own_time_in_order(asked, protocol):
    assert counts(ask(sheet(), args={"frames": 5}, model=PROTOCOLS[protocol])) == [1, 0, 0, 0]
    assert (shown(asked[-1]), stamps(asked[-1])) == ([10, 30, 50, 70, 90], [1, 3, 5, 7, 9])
    assert [part.kind for part in asked[-1].parts] == ["text", *["text", "image"] * 5]


def test_by_default_the_command_sends_32_frames_and_logs_one_strip(asked):
    assert command(*inspect_eval(sheet(), task="eyechart/visual_qa"))[0] == 0
    assert len(set(shown(asked[0]))) == 32
    [log] = Path("logs").glob("*.eval")
    with zipfile.ZipFile(log) as archive:
        assert sum(each.file_size for each in archive.infolist()) < 120_000
    eyechart("report", "logs", "--out", "site", "--with-questions")
    assert '"series":32' in "".join(f.read_text() for f in Path("site").rglob("*.js")).replace(
        " ", ""
    )


def test_controls_rank_apart_and_a_stated_default_does_not(asked):
    data = sheet()
    for args in ({}, {"frames": 32}, {"frames": 1}, {"shuffle_frames": True}, {"max_side": 64}):
        ask(data, args=args)
    plain, _, one, shuffled, small = asked
    assert (shown(one), opened(small.images[0].data).width) == ([50], 64)
    assert sorted(shown(shuffled)) == shown(plain) != shown(shuffled)
    assert stamps(shuffled) == stamps(plain)
    rows = as_json("report", "logs")["visual_qa"]
    assert len({each["ranking"] for each in rows}) == len(rows) == 4
    eyechart("report", "logs", "--out", "site")
    assert "Frames and pages" in Path("site/index.html").read_text()
    assert "32 frames at the middles of equal spans, up to 1280 px" in str(rows)


def test_subtitles_are_the_cues_at_the_frames_and_are_sent_blind_too(asked):
    data = sheet()
    assert "no clip of" in refusal(data, subtitles=True)
    Path("a.srt").write_text(CUES, "utf-8-sig")
    for args in ({}, {"subtitles": True}, {"subtitles": True, "blind": True}):
        ask(data, args={"frames": 4} | args)
    cues = ["Cue 1", "Cue 3", "Cue 6", "Cue 8"]
    assert [re.findall(r".*Cue.*", each.text) for each in asked] == [[], cues, cues]
    assert [len(each.images) for each in asked] == [4, 4, 0]


def test_a_clip_is_decoded_once_for_all_its_questions_epochs_and_models(asked, monkeypatch):
    decoded, frames = [], clips.frames
    monkeypatch.setattr(clips, "frames", lambda *a: decoded.extend(a[2]) or frames(*a))
    data = sheet(3)
    for model in (STUDENT, "openai-api/wire/other"):
        ask(data, model=model, epochs=2)
    assert (len(asked), len(decoded)) == (12, 1 + 32)


def test_the_next_clip_is_decoded_while_a_call_is_under_way(server):
    rows = [{"video": write_clip(f"{n}.mp4", 9 + n), "question": "?", "answer": 1} for n in (1, 2)]
    made = []

    def reply(request):
        for _ in range(200):
            if (count := sum(f.stat().st_size > 9000 for f in Path(".cache").rglob("made/*"))) > 1:
                break
            time.sleep(0.05)
        return made.append(count) or "1"

    server.reply = reply
    ask(write(rows), max_connections=1)
    assert made[0] == 2


def test_frames_that_cannot_fit_stop_a_run_and_a_suite_before_any_call(asked):
    data, claude = sheet(video=write_clip(count=150)), "anthropic/claude-haiku-4-5"
    for args in ({"frames": 120}, {"fps": 8}):
        assert (
            "has room for 100. -T frames=100 would fit"
            in ask(data, args=args, model=claude).error.message
        )
    benchmarks = [{"task": "visual_qa", "dataset": data, "frames": 120}]
    Path("s.yaml").write_text(
        yaml.safe_dump({"models": [STUDENT, claude], "benchmarks": benchmarks})
    )
    assert "-T frames=100 would fit" in refused("run", "s.yaml")
    assert not asked


def test_a_whole_clip_goes_only_where_inspect_can_send_it(server, asked):
    data, native = sheet(), {"native_video": True}
    for model in (STUDENT, PROTOCOLS["responses"], PROTOCOLS["anthropic"]):
        assert "-T native_video" in ask(data, args=native, model=model).error.message
    assert not asked
    ask(data, args=native, model=PROTOCOLS["gemini"])
    os.environ |= {"VLLM_BASE_URL": server.env["WIRE_BASE_URL"], "VLLM_API_KEY": "dummy"}
    log = ask(data, args=native, model="vllm/student")
    [google], [vllm] = ([p.url for p in each.parts if p.kind == "video"] for each in asked)
    assert ("/files/" in google, server.uploads[-1]) == (True, whole := Path("a.mp4").read_bytes())
    assert vllm == f"data:video/mp4;base64,{base64.b64encode(whole).decode()}"
    assert vllm[-200:] not in log.model_dump_json()
    assert "only a whole file" in refusal(sheet(end=2), **native)


def test_a_page_can_be_zoomed_and_a_run_completed(server):
    zoom = (("zoom", {"image": 3, "left": 0, "top": 0, "right": 100, "bottom": 60}),)
    server.reply = lambda r: failure(400) if r.images[5:] else Reply("", calls=zoom)
    log = ask(sheet(video=write_document()), args={"zoom": True, "max_side": 100})
    server.reply = lambda request: "red"
    assert (counts(complete(log.location)), len(server.requests)) == ([1, 0, 0, 0], 3)
    crop = opened(server.requests[-1].images[-1].data)
    assert (number_in(crop), crop.size) == (3, (600, 360))


def test_a_suite_estimates_frames_and_pays_again_only_for_a_changed_clip(asked):
    rows = [{"video": write_clip(f"{n}.mp4", 40 + n), "question": "?", "answer": 1} for n in (1, 2)]
    model = {"model": STUDENT, "price": {"input": 1e6, "output": 0}}
    benchmarks = [{"task": "visual_qa", "dataset": write(rows)}]
    Path("s.yaml").write_text(yaml.safe_dump({"models": [model], "benchmarks": benchmarks}))
    assert 1 < as_json("run", "s.yaml", "--dry-run")["cost"]["likely"] / (2 * 32 * 6 * 4) < 1.1
    as_json("run", "s.yaml")
    write_clip("2.mp4", 60)
    as_json("run", "s.yaml")
    assert len(asked) == 3


def test_a_diagnosis_finds_that_more_frames_help(server):
    server.reply = lambda request: "red" if len(request.images) == 8 else "blue"
    ask(sheet(8), args={"frames": 2})
    found = eyechart("diagnose", "logs", "--without", "reasoning").output
    assert "Too few frames explain 100" in found


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def video_mme(videos=2, padding=0):
    clip, rng = Path(write_clip(count=40)).read_bytes(), Random(0)
    free = (padding + 8).to_bytes(4) + b"free"
    files = {f"data/v{n}.MP4": clip + free + rng.randbytes(padding) for n in range(videos)}
    options = ["A. A cup.", "B. A book.", "C. A pen.", "D. A key."]
    rows = [
        {"question_id": f"{n}-{k}", "videoID": f"v{n}", "duration": "short"}
        | {"question": "What falls first?", "options": options, "answer": "B"}
        for n in range(videos)
        for k in range(3)
    ]
    hub, cases = VIDEO_MME.source, [Case(each["question_id"], each, [], "", "") for each in rows]
    archives = {"videos_chunked_01.zip": zipped(files), "subtitle.zip": zipped({"s/v0.srt": CUES})}
    return Published("video_mme", hub.repo, hub.revision, 2700, {hub.files: cases} | archives, {})


def test_twenty_questions_fetch_a_small_part_of_a_large_zip_once(server, hub):
    (data := video_mme(300, 100_000)).serve(hub)
    server.reply = lambda request: "Clearly, the answer is B."
    log = data.run(args={"frames": 2}, limit=20)
    assert (counts(log), metrics(log)["authors_score"]) == ([20, 0, 0, 0], 0)
    assert hub.sent < 0.05 * len(data.files["videos_chunked_01.zip"])
    hub.fetched.clear()
    data.run(args={"frames": 3}, limit=20)
    assert not hub.fetched


def test_video_mme_sends_its_authors_prompt_and_stays_out_of_the_site(server, hub):
    (data := video_mme()).serve(hub)
    server.reply = lambda request: "B. The falling book."
    log = data.run(args={"frames": 2, "subtitles": True}, limit=1)
    assert server.requests[0].text == (
        "Frame at 1 s:Frame at 3 s:This video's subtitles are listed below:\nCue 1\nCue 3\n"
        "Select the best answer to the following multiple-choice question based on the video. "
        "Respond with only the letter (A, B, C, or D) of the correct option.\nWhat falls first?\n"
        "A. A cup.\nB. A book.\nC. A pen.\nD. A key.\nThe best answer is:"
    )
    eyechart("report", "logs", "--out", "site", "--with-questions")
    files = [file for file in Path("site").rglob("*") if file.is_file()]
    assert not [f for f in files if re.search(b"falls first|falling book|JFIF", f.read_bytes())]
    hashes = {log.eval.metadata["eyechart"]["data"]["sha256"]}
    hashes.add(data.build(folder := data.folder()).record.data.sha256)
    zipfile.ZipFile(archive := Path(folder, "videos_chunked_01.zip")).extractall(folder)
    archive.unlink()
    assert hashes == {data.build(folder).record.data.sha256}


def test_video_mmmu_asks_each_track_and_sends_the_last_picture_apart(server, hub):
    base = {"id": "validation_Art_Theory_9", "question": "Which?", "options": ["Dada", "Cubism"]}
    rows = [base | {"answer": "B"}, base | {"answer": "A"}]
    rows.append(base | {"options": [], "answer": "['1/2', '0.5]", "image": img(picture())})
    source, clip = VIDEO_MMMU.source, Path(write_clip(count=2)).read_bytes()
    files = {n: [Case(0, each, [], "", "")] for n, each in zip(source.files, rows, strict=True)}
    files |= dict.fromkeys(source.archives, zipped({}))
    files["Art.zip"] = zipped({f"Art/{base['id']}.mp4": clip, f"__MACOSX/._{base['id']}.mp4": b""})
    (data := Published("video_mmmu", source.repo, source.revision, 900, files, {})).serve(hub)
    server.reply = lambda r: "I think the answer is B." if "Dada" in r.text else "It is 0.5."
    assert {id.partition("_")[0]: each for id, each in outcomes(data.run()).items()} == {
        "Perception": "correct",
        "Comprehension": "wrong",
        "Adaptation": "correct",
    }
    endings = {(len(r.images), r.text[-18:]) for r in server.requests}
    assert endings == {(2, "rame of the video."), (3, " the video.\nWhich?")}
    data.run(args={"question_only": True})
    assert [(len(r.images), r.text) for r in server.requests[3:]] == [(1, "Which?")]


def test_tempcompass_reads_a_key_of_letter_and_text_and_clusters_twins(server):
    rows = [
        {"video_id": Path(write_clip(f"copy/videos/{id}.mp4", 3)).stem, "dim": "direction"}
        | {"question": "Which way?\nA. left\nB. right", "answer": answer}
        for id, answer in (("7", "A. left"), ("7_reverse", "B. right"))
    ]
    server.reply = lambda request: "right"
    log = run(write(rows, "copy/test.jsonl"), judge=None, args=SMALL, task="eyechart/tempcompass")
    assert outcomes(log) == {0: "wrong", 1: "correct"}
    assert {sample.metadata["cluster"] for sample in log.samples} == {"7"}
    assert server.requests[0].text.endswith("B. right\nPlease directly give the best option:")


def test_geminis_real_tempcompass_replies_agree_with_the_authors_marks():
    found = as_json("import", outside("tempcompass/gemini_multi-choice.json.gz"))
    assert (found["benchmark"], found["count"]) == ("tempcompass", 1580)
    assert found["recorded_score"] == pytest.approx(1010 / 1580)
    assert sum(step["count"] for step in found["steps"]) <= 0.02 * 1580
