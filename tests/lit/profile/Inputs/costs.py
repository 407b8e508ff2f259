"""costs.py GANTRY PROGRAM WARP_SIZE: checks the cost model on PROGRAM, a build of costs.c."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GANTRY, PROGRAM = sys.argv[1:3]
WARP = int(sys.argv[3])
SECTOR = {32: 32, 64: 64}[WARP]
SOURCE = Path(__file__).with_name("costs.c").read_text().splitlines()
LINES = {text.split("// @")[1]: i + 1 for i, text in enumerate(SOURCE) if "// @" in text}
COUNT = 1 << 20


def gantry(*words):
    result = subprocess.run([GANTRY, *words], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    *output, report = result.stdout.splitlines()
    return output, json.loads(report)["processes"][0]


def profile(*arguments):
    return gantry("profile", "--json", "--", PROGRAM, *arguments)


def costs(*arguments):
    (kernel,) = profile(*arguments)[1]["kernels"]
    return kernel["model"]


def line(model, mark):
    return next(row for row in model["lines"] if row["line"] == LINES[mark])


def variables(counts):
    return {row["variable"].split("[")[0]: row for row in counts["variables"]}


class Counts(unittest.TestCase):
    def test_strides_and_an_array_of_structs(self):
        model = costs("strides")
        self.assertTrue(model["exact"])
        warps, packed = 2048 // WARP, 4 * WARP // SECTOR
        each = {"one": packed, "out": packed, "two": 2 * packed, "points": 3 * packed, "far": WARP}
        self.assertEqual(
            {
                n: (v["requests"], v["bytes_requested"], v["sectors"])
                for n, v in variables(model).items()
            },
            {name: (warps, 4 * 2048, warps * sectors) for name, sectors in each.items()},
        )
        self.assertEqual((model["float32_operations"], model["float64_operations"]), (3 * 2048, 0))
        self.assertEqual((model["bound"], model["active_lanes"]), ("launch", 1))

    def test_transpose(self):
        model = costs("transpose")
        found = variables(line(model, "transpose"))
        self.assertEqual(
            (found["in"]["sectors"], found["out"]["sectors"]), (COUNT, 4 * COUNT // SECTOR)
        )
        self.assertEqual((model["bound"], model["exact"], model["grid_fill"]), ("memory", False, 1))
        if WARP == 64:
            self.assertIn(model["registers"], range(2, 64))

    def test_divergent_branch(self):
        slow, fast = costs("branches"), costs("branches", "fast")
        self.assertEqual(line(slow, "branches")["divergent_branches"], COUNT // WARP)
        self.assertEqual((fast["divergent_branches"], fast["active_lanes"]), (0, 1))
        hottest = max(slow["lines"], key=lambda row: row["float32_operations"])
        self.assertAlmostEqual(hottest["active_lanes"], 0.5, places=2)
        self.assertEqual(slow["bound"], "arithmetic")

    def test_bank_conflicts(self):
        # Every 32 lanes take 32 passes in place of one.
        self.assertEqual(line(costs("banks"), "banks")["bank_conflicts"], 1024 * 64 * 64 // 32 * 31)
        fast = costs("banks", "fast")
        self.assertEqual(fast["bank_conflicts"], 0)
        self.assertGreaterEqual(fast["barriers"], 1024 * 64 // WARP)

    def test_atomics(self):
        model = costs("atomics")
        self.assertEqual(
            (model["atomics"], model["atomic_collisions"]), (COUNT, COUNT - COUNT // WARP)
        )

    def test_a_long_loop_is_sampled(self):
        model = costs("occupancy")
        self.assertEqual(variables(model)["in"]["bytes_requested"], 4 * COUNT)
        self.assertEqual((model["bound"], model["exact"]), ("latency", False))

    def test_a_kept_run_gives_any_gpu(self):
        with tempfile.TemporaryDirectory() as kept:
            _, first = gantry("profile", "--json", "--keep", kept, "--", PROGRAM, "transpose")
            self.assertEqual(gantry("report", "--json", kept)[1], first)
            names = ("H100", "a100", " MI-250X", "gfx942")
            h100, a100, mi250x, mi300x = (
                gantry("report", "--json", "--gpu", n, kept)[1] for n in names
            )
            self.assertLess(h100["kernels"][0]["seconds"], a100["kernels"][0]["seconds"])
            self.assertLess(mi300x["kernels"][0]["seconds"], mi250x["kernels"][0]["seconds"])
            self.assertAlmostEqual(h100["transfers"][0]["seconds"], 5e-6 + 4 * COUNT / 64e9, 8)
            (samples,) = Path(kept).glob("*/*.costs")
            samples.write_text(samples.read_text()[:300])
            self.assertIn("damaged", " ".join(gantry("report", "--json", kept)[1]["notes"]))


class Advice(unittest.TestCase):
    def follow(self, case, pattern):
        """Returns the advice, having checked that following it is right and faster."""
        (answer, slow), (same, fast) = profile(case), profile(case, "fast")
        self.assertEqual(answer, same)
        self.assertLess(fast["model"]["seconds"], slow["model"]["seconds"])
        self.assertNotIn(pattern, [tip["pattern"] for tip in fast["advice"]])
        self.fast_advice = fast["advice"]
        tips = [tip for tip in slow["advice"] if tip["pattern"] == pattern]
        self.assertTrue(tips, slow["advice"])
        return tips

    def test_kernels(self):
        for case, pattern, variable, fix in [
            ("loop_order", "uncoalesced_access", "[0:kCount]", "swap the loops"),
            ("layout", "uncoalesced_access", "in[", "struct of arrays"),
            ("branches", "divergent_branch", "", "goes the same way"),
            ("banks", "bank_conflict", "", "one element longer"),
            ("atomics", "contended_atomic", "sum", "reduction"),
            ("occupancy", "low_occupancy", "", "teams distribute"),
        ]:
            with self.subTest(case):
                tip = self.follow(case, pattern)[0]
                self.assertEqual(tip["line"], LINES[case])
                self.assertIn(variable, tip["variable"] or "")
                self.assertIn(fix, tip["fix"])
                if case != "banks":
                    self.assertEqual(self.fast_advice, [])

    def test_mappings_come_with_their_updates(self):
        (sent,) = self.follow("mappings", "duplicate_transfer")
        self.assertIn("'target update to(in[0:kCount])'", sent["fix"])
        self.assertNotIn("update from", sent["fix"])
        (kept,) = self.follow("mappings", "round_trip")
        self.assertIn("'target update from(out[0:kCount])'", kept["fix"])

    def test_an_update_that_is_needed_at_times_stays(self):
        (tip,) = self.follow("updates", "unused_transfer")
        self.assertIn("those 1 of its 4 runs", tip["fix"])

    def test_launches(self):
        self.follow("launches", "small_launch")

    def test_none_for_under_a_hundredth(self):
        _, whole = gantry("profile", "--json", "--least-saving", "0", "--", PROGRAM, "mappings")
        self.assertIn("repeated_allocation", [tip["pattern"] for tip in whole["advice"]])
        for tip in profile("mappings")[1]["advice"]:
            self.assertGreaterEqual(tip["saving_seconds"], whole["model"]["seconds"] / 100)


unittest.main(argv=sys.argv[:1] + sys.argv[4:])
