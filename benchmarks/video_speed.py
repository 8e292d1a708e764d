"""Making frames, beside decord as lmms-eval and VLMEvalKit call it: once for each question.

python -m benchmarks.video_speed FOLDER

It needs `pip install decord`, and keeps the clips that it makes in FOLDER.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

FRAMES, RATE, ASKS = 32, 30, 3 * 4
SCENE = "testsrc2=s=1280x720:r=30:d=60,noise=alls=6:allf=t"


def make(folder):
    """A minute of 720p H.264, with x264's usual keyframes and B-frames, repeated."""
    import av

    if not (minute := folder / "1.mp4").exists():
        with av.open(SCENE, format="lavfi") as scene, av.open(minute, "w") as out:
            stream = out.add_stream("libx264", RATE, options={"preset": "veryfast", "b": "1500k"})
            stream.width, stream.height = 1280, 720
            for frame in scene.decode(video=0):
                frame.pict_type = 0
                out.mux(stream.encode(frame))
            out.mux(stream.encode())
    for minutes in (m for m in (6, 10, 60) if not (folder / f"{m}.mp4").exists()):
        with av.open(folder / f"{minutes}.mp4", "w") as out:
            for n in range(minutes):
                with av.open(minute) as source:
                    video = source.streams.video[0]
                    stream = stream if n else out.add_stream_from_template(video)
                    for packet in (each for each in source.demux(video) if each.size):
                        shift = int(60 * n / video.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = stream
                        out.mux(packet)


def ours():
    import av  # noqa: F401

    from eyechart.datasets.series import FRAME_SIDE, Clip, Part, Sampling, Stored

    return lambda file: Clip(Stored.of(file), Part(file)).pictures(Sampling(), FRAME_SIDE)


def peer():
    import decord

    def frames(file):
        reader = decord.VideoReader(str(file))
        numbers = [int((n + 0.5) * len(reader) / FRAMES) for n in range(FRAMES)]
        return reader.get_batch(numbers).asnumpy()

    return frames


def measured(who, file, asks=1):
    """In a new process, with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", __spec__.name, who, str(file), str(asks)]
        found = subprocess.check_output(command, env=os.environ | {"XDG_CACHE_HOME": cache})
    return json.loads(found)


if __name__ == "__main__" and sys.argv[2:]:
    frames = {"ours": ours, "peer": peer}[sys.argv[1]]()
    wall, cpu = time.perf_counter(), time.process_time()
    assert all(len(frames(Path(sys.argv[2]))) == FRAMES for _ in range(int(sys.argv[3])))
    spent = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    print(json.dumps(spent | {"memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3}))
elif __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    if subprocess.run(
        [
            sys.executable,
            "-c",
            f"import {__spec__.name} as v, pathlib; v.make(pathlib.Path({str(folder)!r}))",
        ]
    ).returncode:
        sys.exit(1)
    both, clip = ("ours", "peer"), folder / "10.mp4"
    rows = {
        "Seconds for 32 frames": [
            median(measured(w, clip)["wall"] for _ in range(3)) for w in both
        ],
        "CPU seconds for 12 questions": [measured(who, clip, ASKS)["cpu"] for who in both],
        "MB for 60 and 6 minutes": [
            measured("ours", folder / f"{m}.mp4")["memory"] for m in (60, 6)
        ],
    }
    for name, (first, second) in rows.items():
        print(f"{name}: {first:.1f} and {second:.1f}, a ratio of {first / second:.2f}")
