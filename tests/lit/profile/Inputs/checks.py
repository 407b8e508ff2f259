"""checks.py GANTRY PROGRAM [TEST...]: profiles the cases in PROGRAM, a build of cases.c."""

import gzip
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

GANTRY, PROGRAM = sys.argv[1:3]
HERE = Path(__file__).parent
SOURCE = (HERE / "cases.c").read_text().splitlines()
LINES = {text.split("// @")[1]: i + 1 for i, text in enumerate(SOURCE) if "// @" in text}
MARKS = {line: mark for mark, line in LINES.items()}
ARRAY_BYTES = 4 * 4096
REPORT = [GANTRY, "report", "--least-saving", "0"]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "tmp").mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.folder / "tmp")}

    def tearDown(self):
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def start(self, *command, limits=None, **variables):
        def set_limits():
            for kind, value in {resource.RLIMIT_CORE: 0, **(limits or {})}.items():
                resource.setrlimit(kind, (value, value))
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        environment = self.environment | variables
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, preexec_fn=set_limits, **pipes
        )

    def execute(self, *command, status=0, **settings):
        with self.start(*command, **settings) as process:
            output, errors = process.communicate(timeout=240)
        self.assertEqual(process.returncode, status, errors)
        return output, errors

    def processes(self, case, *options, **settings):
        options = ("--least-saving", "0", *options)
        command = [GANTRY, "profile", "--json", *options, "--", PROGRAM, *case.split()]
        self.output, self.errors = self.execute(*command, **settings)
        return json.loads(self.output.splitlines()[-1])["processes"]

    def profile(self, case, *options, **settings):
        (process,) = self.processes(case, *options, **settings)
        return process

    def files(self):
        return sorted(path.name for path in self.folder.iterdir() if path.is_file())

    def slices(self, name):
        """Holds a trace to what Perfetto needs, and returns its slices with their tracks' names."""
        text = (self.folder / name).read_text("ascii")
        events = json.loads(text, parse_float=Decimal)["traceEvents"]
        tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        self.assertEqual(len(set(tracks.values())), len(tracks))
        stacks, flows, slices = defaultdict(list), {}, []
        for event in sorted((e for e in events if e["ph"] != "M"), key=lambda e: e["ts"]):
            stack = stacks[event["tid"]]
            while stack and stack[-1]["end"] <= event["ts"]:
                stack.pop()
            if event["ph"] == "X":
                event |= {"end": event["ts"] + event["dur"], "track": tracks[event["tid"]]}
                self.assertGreater(event["dur"], 0)
                self.assertTrue(not stack or event["end"] <= stack[-1]["end"], event)
                self.assertTrue(not stack or "queue" not in event["track"], event)
                stack.append(event)
                slices.append(event)
            elif event["ph"] == "s":
                flows[event["id"]] = stack[-1]
            else:
                self.assertEqual((event["ph"], event["bp"]), ("f", "e"))
                stack[-1]["origin"] = flows.pop(event["id"])
        self.assertEqual(flows, {})
        return slices

    def launches(self, name):
        return sum(event["cat"] == "kernel" for event in self.slices(name))


def counts(rows):
    return {MARKS.get(row["line"]): row["count"] for row in rows}


def advice(profile):
    """That on data. The rest depends on the machine's speed, or on the model."""
    tips = [tip for tip in profile["advice"] if tip["bytes"] > 0]
    return {(t["pattern"], t["variable"], MARKS.get(t["line"]), t["count"]) for t in tips}


class AnyDevice(Case):
    def test_totals(self):
        profile = self.profile("tidy")
        self.assertTrue(profile["complete"])
        (kernel,) = profile["kernels"]
        self.assertEqual(Path(kernel["file"]).name, "cases.c")
        self.assertEqual(
            [kernel[key] for key in ("line", "function", "count", "teams")],
            [LINES["tidy"], "tidy", 10, 64],
        )
        self.assertTrue(0 < kernel["longest_seconds"] < kernel["seconds"] < profile["seconds"])
        self.assertEqual(
            {(t["variable"], t["direction"], t["count"], t["bytes"]) for t in profile["transfers"]},
            {
                ("zeros", "to_device", 1, ARRAY_BYTES),
                ("more_zeros", "to_device", 1, ARRAY_BYTES),
                ("input", "to_device", 10, 10 * ARRAY_BYTES),
                ("output", "from_device", 1, ARRAY_BYTES),
                ("sum", "to_device", 10, 40),
                ("sum", "from_device", 10, 40),
            },
        )
        self.assertEqual(profile["regions"], [])
        self.assertEqual(advice(profile), set())

    def test_each_kind_of_waste(self):
        profile = self.profile("wasteful")
        self.assertEqual(
            advice(profile),
            {
                ("duplicate_transfer", "table", "loop", 9),
                ("duplicate_transfer", "reset", "reset", 2),
                ("duplicate_transfer", "result", "fetch", 2),
                ("round_trip", "state", "loop", 9),
                ("round_trip", "constant", "constant", 1),
                ("repeated_allocation", "table", "loop", 9),
                ("repeated_allocation", "state", "loop", 9),
                ("unused_allocation", "idle", "idle", 1),
                ("unused_transfer", "early", "early", 1),
                ("unused_transfer", "late", "late", 1),
            },
        )
        fixes = {(t["pattern"], t["variable"]): t["fix"] for t in profile["advice"]}
        self.assertIn("target data", fixes["round_trip", "state"])
        self.assertIn("omp_target_memset", fixes["duplicate_transfer", "reset"])
        savings = [tip["saving_seconds"] for tip in profile["advice"]]
        self.assertEqual(savings, sorted(savings, reverse=True))

    def test_memory_routines(self):
        profile = self.profile("routines")
        self.assertEqual(
            advice(profile),
            {("duplicate_transfer", None, "memcpy", 9), ("repeated_allocation", None, "alloc", 9)},
        )

    def test_strided_transfers_are_not_compared(self):
        self.assertEqual(advice(self.profile("strided")), set())

    def test_trace_has_an_arrow_to_each_operation(self):
        profile = self.profile("deferred", "--trace", "t.json")
        self.assertEqual(counts(profile["kernels"]), {"nowait": 150})
        work = [event for event in self.slices("t.json") if "queue" in event["track"]]
        self.assertEqual(Counter(event["cat"] for event in work), {"kernel": 150, "transfer": 152})
        for event in work:
            self.assertEqual(event["origin"]["name"], "submit " + event["name"])
            self.assertIn("thread", event["origin"]["track"])


class Host(Case):
    def test_small_launches(self):
        profile = self.profile("small")
        found = counts(tip for tip in profile["advice"] if tip["pattern"] == "small_launch")
        is_wide = profile["devices"][0]["processors"] > 1
        self.assertEqual(found.keys(), {"short", "serial"} if is_wide else {"short"})

    def test_waiting_and_imbalance(self):
        profile = self.profile("regions", "--trace", "t.json")
        self.assertEqual(
            counts(profile["regions"]),
            {"uneven": 2, "tasks": 1, "critical": 1, "outer": 1, "inner": 2},
        )
        regions = {MARKS[region["line"]]: region for region in profile["regions"]}
        self.assertEqual([regions[mark]["threads"] for mark in ("outer", "inner")], [2, 3])
        # A sleep never ends early, so these hold on a machine of any speed.
        work = {m: r["seconds"] * r["threads"] - r["waiting_seconds"] for m, r in regions.items()}
        self.assertGreater(min(work["uneven"], work["tasks"], work["critical"]), 0.1)
        self.assertGreater(regions["critical"]["waiting_seconds"], 0.05)
        self.assertGreater(regions["uneven"]["imbalance"], 0)
        names = {event["name"] for event in self.slices("t.json")}
        self.assertIn("wait at barrier", names)

    def test_summary_fits_a_screen(self):
        command = [GANTRY, "profile", "--least-saving", "0"]
        output, errors = self.execute(*command, "--", PROGRAM, "wasteful", "7", status=7)
        self.assertEqual(output, "")
        self.assertLessEqual(len(errors.splitlines()), 30)
        self.assertRegex(errors, rf"cases.c:{LINES['loop']} +wasteful +10 ")
        self.assertRegex(errors, r"and \d more \(see --all\)")
        self.execute(*command, "--all", "-o", "all.txt", "--", PROGRAM, "wasteful")
        text = (self.folder / "all.txt").read_text()
        self.assertRegex(text, r"table +to device +10 +160 KiB ")
        self.assertRegex(text, r"'table' is sent again with the same bytes \(9 times.*\n +fix: unl")

    def test_crash(self):
        profile = self.profile("crash", "--trace", "t.json", status=-signal.SIGSEGV)
        self.assertFalse(profile["complete"])
        self.assertEqual(counts(profile["kernels"]), {"touch": 1, "crash": 1})
        self.assertRegex(profile["notes"][0], rf"Unfinished: kernel crash .*:{LINES['crash']}\.")
        self.assertEqual(advice(profile), set())
        self.assertEqual(self.launches("t.json"), 2)

    def test_interruption(self):
        with self.start(GANTRY, "profile", "--json", "--", PROGRAM, "hang") as process:
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.send_signal(signal.SIGINT)
            (profile,) = json.loads(process.stdout.read())["processes"]
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(counts(profile["kernels"] + profile["regions"]), {"touch": 1, "hang": 1})
        self.assertIn("Unfinished: parallel hang", profile["notes"][0])

    def check_family(self, pattern):
        launches = {
            re.sub(r"pid\d+", "pid", name) + f" {self.launches(name)}" for name in self.files()
        }
        child = pattern.replace(".json", ".pid.json")
        self.assertEqual(launches, {f"{pattern} 3", f"{child} 2", f"{child} 10"})

    def test_children_have_their_own_files(self):
        self.assertEqual(len(self.processes("family", "--trace", "t.json")), 3)
        self.check_family("t.json")

    def test_libomptarget_profile(self):
        results = self.execute(PROGRAM, "family", LIBOMPTARGET_PROFILE="t.json", PMI_RANK="4")
        self.assertEqual(results, ("", ""))
        self.check_family("t.rank4.json")
        _, errors = self.execute(PROGRAM, "tidy", LIBOMPTARGET_PROFILE="no/t.json")
        self.assertRegex(errors, "gantry: warning: .* is not profiled: .*no/t.json.* No such file")

    def test_ranks_have_their_own_files(self):
        launcher = 'for rank in 1 0; do OMPI_COMM_WORLD_RANK=$rank "$0" tidy & done; wait'
        self.execute(GANTRY, "profile", "--html", "p.html", "--", "sh", "-c", launcher, PROGRAM)
        self.profile("tidy", "--html", "p.html", SLURM_PROCID="2", SLURM_STEP_ID="0")
        self.profile("tidy", "--html", "p.html", SLURM_PROCID="0")
        self.assertEqual(self.files(), ["p.html", "p.rank0.html", "p.rank1.html", "p.rank2.html"])

    def test_crowded_timelines_keep_count(self):
        self.profile("deferred", "--keep", "kept")
        totals = set()
        for limit in (1, 30, 300, 10**6):
            options = ["--trace", "t.json", "--timeline-events", str(limit)]
            _, errors = self.execute(GANTRY, "report", "-q", *options, "kept")
            self.assertEqual("drawn as one" in errors, limit < 10**6)
            totals.add(sum(event["args"].get("events", 1) for event in self.slices("t.json")))
        self.assertEqual(len(totals), 1)

    def test_full_disk_is_reported(self):
        profile = self.profile("many 10000", limits={resource.RLIMIT_FSIZE: 1 << 20})
        self.assertEqual(profile["events"] + profile["lost_events"], 50_000)
        self.assertRegex(profile["notes"][0], "events are missing.*File too large")
        self.assertFalse(profile["complete"])

    def test_damaged_recordings(self):
        kept = self.profile("deferred", "--keep", "kept")
        output, _ = self.execute(*REPORT, "--json", "kept")
        self.assertEqual(json.loads(output)["processes"], [kept])
        whole = next(self.folder.glob("kept/*/*")).read_bytes().rstrip(b"\0")
        used = [i for i in range(16 << 10, len(whole)) if whole[i] != 0]
        dice = random.Random(1)
        for i in range(40):
            data = bytearray(whole[: dice.randrange(len(whole) // 2, 2 * len(whole))])
            for place in dice.sample(used, 30):
                data[place : place + 1] = [dice.choice([0, 255, dice.randrange(16)])]
            (self.folder / f"kept/{i}.recording").write_bytes(data)
        output, _ = self.execute(*REPORT, "--json", "--trace", "t.json", "kept")
        whole_ones = [p for p in json.loads(output)["processes"] if p["complete"]]
        self.assertEqual(whole_ones, [kept])
        for name in self.files():
            self.slices(name)

    def test_recording_of_the_first_format(self):
        """What users kept has to open in every release. This is the case "wasteful"."""
        recording = gzip.decompress((HERE / "format1.recording.gz").read_bytes())
        (self.folder / "old.recording").write_bytes(recording)
        output, _ = self.execute(*REPORT, "--json", "--trace", "t.json", "old.recording")
        (profile,) = json.loads(output)["processes"]
        self.assertEqual((profile["complete"], profile["events"]), (True, 136))
        kernels = {(k["function"], k["line"], k["count"]) for k in profile["kernels"]}
        self.assertEqual(kernels, {("touch", 30, 2), ("wasteful", 39, 10), ("wasteful", 48, 3)})
        sent = [row for row in profile["transfers"] if row["direction"] == "to_device"]
        arrays = {row["variable"]: row["bytes"] / ARRAY_BYTES for row in sent}
        expected = {"table": 10, "state": 10, "constant": 1, "reset": 3, "early": 1.25, "late": 1}
        self.assertEqual(arrays, expected)
        tips = {(tip["pattern"], tip["variable"]) for tip in profile["advice"]}
        self.assertLessEqual({("unused_transfer", "late"), ("round_trip", "constant")}, tips)
        self.assertEqual(self.launches("t.json"), 15)

    def test_refusals(self):
        for words, status, message in [
            ("profile --trace no/t.json -- echo ran", 1, "cannot write 'no/t.json': No such file"),
            ("profile --html . -- echo ran", 1, "cannot write '.': Is a directory"),
            ("profile --html a --trace ./a -- echo ran", 1, "named for two different outputs"),
            ("profile --timeline-events 0 -- echo ran", 2, "--timeline-events"),
            ("profile --gpu h1000 -- echo ran", 2, "'h1000' is not one of h100, a100"),
            ("profile -- ./missing", 127, "cannot run './missing'"),
            ("profile -- false", 1, "'false' left no profile"),
            ("report missing", 1, "cannot read 'missing': No such file"),
            ("report .", 1, "holds no recording"),
            ("report /dev/null", 1, "is not a recording"),
        ]:
            output, errors = self.execute(GANTRY, *words.split(), status=status)
            self.assertEqual(output, "")
            self.assertRegex(errors, f"^gantry: .*{re.escape(message)}.*\n$")
        command = [GANTRY, "profile", "--trace", "/dev/full", "--", PROGRAM, "tidy"]
        self.assertIn("No space left", self.execute(*command, status=1)[1])

    def test_names_stay_text(self):
        command = [GANTRY, "profile", "--all", "--trace", "t.json", "--", PROGRAM, "names"]
        _, errors = self.execute(*command)
        self.assertIn('</script><img src=x>"\\\\x1b[31m\\xffé.c:3', errors)
        names = {event["name"] for event in self.slices("t.json")}
        self.assertIn('names script><img src=x>"\\\x1b[31m\ufffdé.c:3', names)


class Scale(Case):
    def test_ten_million_events_in_bounded_memory(self):
        limits = {resource.RLIMIT_DATA: 128 << 20}
        profile = self.profile("many 2000000", "--html", "p.html", limits=limits)
        self.assertEqual((profile["events"], profile["lost_events"]), (10_000_000, 0))
        self.assertEqual(counts(profile["kernels"]), {"many": 2_000_000})
        self.assertLess(int(self.output.splitlines()[0]), 32 << 10)
        self.assertLess((self.folder / "p.html").stat().st_size, 16 << 20)


class WithoutDebugInformation(Case):
    def test_functions_and_lines(self):
        profile = self.profile("deferred")
        (kernel,) = profile["kernels"]
        self.assertEqual((kernel["function"], kernel["line"]), ("deferred", LINES["nowait"]))
        (region,) = profile["regions"]
        self.assertEqual(region["function"], "deferred")
        self.assertIn("Compile with -g", profile["notes"][-1])


class Page(Case):
    @unittest.skipUnless(shutil.which("chromium"), "there is no chromium")
    def test_in_chromium(self):
        self.profile("names", "--html", "p.html")
        page = self.folder / "p.html"
        script = (HERE / "use_page.js").read_text()
        page.write_text(page.read_text().replace("</body>", f"<script>{script}</script></body>"))
        flags = "--headless --disable-gpu --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync --disable-quic --dump-dom"
        flags += " --user-data-dir=browser" + (" --no-sandbox" if os.geteuid() == 0 else "")
        words = [*flags.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
        output, _ = self.execute("chromium", *words, page.as_uri(), TMPDIR="/tmp")
        self.assertEqual(re.findall("<output>(.*)</output>", output), ["passed"])


unittest.main(argv=sys.argv[:1] + sys.argv[3:])
