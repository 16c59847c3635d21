"""Each finding appears where it should, and just does not where it should not."""
import csv
import re
import unittest

from harness import TOP, Case

STORM = ("SERVERS 1; SET workers=10 timeout=1s retries={} retry-resample=on; AT 20 FAULT 0 hang for=10s; "
         "TRAFFIC for=2m rate=70 duration=exp(100ms); ")
STALL = "SERVERS 1; SET workers=10; AT 60 FAULT 0 hang for=30s; TRAFFIC for={} rate=90 duration=exp(100ms); "
QUEUE = "SERVERS 2; SET workers=1 {}; TRAFFIC {} rate={} duration=exp(1); "
LOSS = "SERVERS 3 4; TRAFFIC 2000 rate=8 duration=exp(1); "
FAILING = "SERVERS 4; FAULT 3 errors={}; TRAFFIC for=60 rate=20 duration=exp(1); "
CRASH = "SET policy=round-robin {}; FAULT 0 crash; TRAFFIC 100 rate=1 duration=1; "
OVERLOAD = QUEUE.format("", 3000, 2.2)

# The id, a script with the two places where its cases differ, the case with it and the one without.
CASES = [
    ("collapsed", STORM + "STATS", 3, 0),
    ("backed-up", STALL + "STATS", "5m", "8m"),
    ("queues-grow", QUEUE.format("", 3000, "{}") + "STATS", 2, 1.9),
    ("queues-grow", QUEUE.format("timeout=5 abandoned={}", 3000, 3) + "STATS", "finish", "skip"),
    ("not-steady", "SERVERS 100; TRAFFIC for={} rate=50 duration=exp(1); STATS", 15, 35),
    ("stuck", "SERVERS 1; REQUEST 0 5; FAULT 0 hang {}; STATS", "", "for=1h"),
    ("same-ties", "SET balancers=2 ties={}; REQUEST 0 1; STATS", "lowest", "random"),
    ("unsure-workers", "SERVER 0-2 workers=2 most-workers=9; TRAFFIC 500 rate={} duration=1; EXPECT p99 > 0", 5, 0.5),
    ("unsure-end", "AT 5 FAULT 0 crash for=60 at-least={}; TRAFFIC 500 rate=5 duration=1; STATS", 10, 59),
    ("other-failures", FAILING + "EXPECT drop_rate = 0", "1%", "0%"),
    ("late-set", LOSS + "SET policy={}; STATS", "random", "least-conn"),
    ("idle-setting", "SET choices=3 policy={}; CONNECT a", "random", "two-choices"),
    ("unfired", "AT 5 DOWN 0; WAIT {}", 4.9, 5),
    ("skipped", "CONNECT a; {}; CONNECT a; RERUN duplicate-id=error", "SET duplicate-id=ignore", "DISCONNECT a"),
    ("pins-decide", "TRAFFIC 1000 rate=10 duration=exp(1) objects={}", 5, 50),
    ("stalled", "FAULT 0-{} hang; TRAFFIC 50 clients=2 think=1 duration=1", 2, "0 slow=2 #"),
    ("idle-key", LOSS + "COMPARE servers={}", "3 timeout=1h,2h", "3 timeout=1s,2h"),
    ("idle-runs", "TRAFFIC 50 gap=1 duration={}; COMPARE runs=3", 2, "exp(2)"),
    ("hash-luck", LOSS + "COMPARE policy={} runs=2", "ring", "random"),
    ("vain-hedge", "SET retry-resample={}; TRAFFIC 500 rate=1 duration=exp(1); COMPARE hedge=off,1", "off", "on"),
    ("halted", LOSS + "COMPARE policy=first,{}.lua", "bad", "good"),
    ("thinned-fault", CRASH + "SIZE fail_rate=10%", "", "retries=1"),
    ("few-requests", "SERVERS 1 1; TRAFFIC {} rate=10 duration=exp(1); MAX rate drop_rate=10%", "for=100", 1000),
    ("no-limit", "SERVERS 2 {}; TRAFFIC 200 rate=1 duration=1; MAX rate drop_rate=1%", "", 50),
    ("old-comparison", LOSS + "COMPARE servers=2..4; {}; PLOT drop_rate", "WAIT 1", "STATUS"),
    ("hidden-tries", FAILING + "PLOT load", "90%", "10%"),
    ("hidden-tries", "SERVERS 4; SET timeout=5 policy=random; FAULT 0-{}; TRAFFIC 400 rate=20 duration=1; PLOT load",
     "2 errors=90%", "2 slow=6"),
    ("poor-fit", "SERVERS 2 {0}; SERVER 0 name=a; SERVER 1 name=b; FIT calm.csv", 0, ""),
    ("unsure-server", "SERVERS {}; SERVER 0 name=a; SERVER 1 name=b; FIT calm.csv", 3, 2),
]


class Findings(Case):
    def setUp(self):
        super().setUp()
        self.write("bad.lua", "function pick() return nobody() end\n")
        self.write("good.lua", "function pick(self, pool) return pool:draw() end\n")
        self.write("calm.csv", "start,duration,server\n" + "".join(
            f"{i / 2},{0.8 + i % 5 / 10},{'ab'[i % 2]}\n" for i in range(400)))

    def told(self, script, *arguments):
        return self.ok(script.replace("; ", "\n"), *arguments)

    def ids(self, script):
        return [row["findings"].split() for row in self.report(script.replace("; ", "\n"))]


class Each(Findings):
    def test_appears_and_just_does_not(self):
        for finding, script, having, lacking in CASES:
            with self.subTest(script.format(having)):
                self.assertIn(finding, self.told(script.format(having)).findings())
                self.assertNotIn(finding, self.told(script.format(lacking)).findings())

    def test_has_a_case_and_help(self):
        listed = re.findall(r"^  ([a-z-]+)  ", self.ok("HELP findings").out, re.M)
        self.assertEqual(set(listed), {case[0] for case in CASES})
        for finding in listed:
            self.assertRegex(self.ok(f"HELP {finding}").out, rf"(?m)^{finding}: .*\n  [A-Za-z]")

    def test_an_idle_key_names_the_scheduled_set_that_replaces_it(self):
        told = self.told("AT 0 SET policy=random; " + LOSS.replace("SERVERS 3 4; ", "") + "COMPARE policy=first,ring")
        self.assertRegex(told.err, r"\[idle-key\].* scheduled SET policy=random")

    def test_not_steady_takes_most_of_the_runs(self):
        # With long tails, a few runs drift by chance, and that of the first seed is one.
        script = "SERVERS 2; SET workers=1; TRAFFIC 400 rate=1.2 duration=lognormal(1,1.5); "
        for command in ("COMPARE policy=least-conn", "MAX points max_time=1h"):
            self.assertIn("not-steady", self.ids(script + command)[0])
            self.assertNotIn("not-steady", self.ids(script + command + " runs=9")[0])


class Everywhere(Findings):
    def test_every_command_that_measures_tells(self):
        for command in ("STATS", "STATS servers", "STATS window=100", "STATS to=a.csv", "EXPECT p99 > 0",
                        "PLOT load", "PLOT timeline", "PLOT p99 over=time to=b.svg", "PLOT times to=c.json",
                        "COMPARE seed=1 to=d.csv", "SIZE p99=1h", "MAX rate p99=1h"):
            with self.subTest(command):
                self.assertIn("queues-grow", self.told(OVERLOAD + command).findings())

    def test_the_last_column_has_each_rows(self):
        self.assertIn("collapsed", self.told(
            STORM.format(3) + "COMPARE retry-budget=off,10% show=p99 to=y.csv").findings())
        heading, *rows = csv.reader((self.folder / "y.csv").read_text().splitlines())
        self.assertEqual((heading[-1], ["collapsed" in row[-1].split() for row in rows]),
                         ("findings", [True, False]))
        for command in ("STATS", "STATS window=1000", "SIZE p99=1h", "MAX rate p99=1h"):
            row = self.report((OVERLOAD + command).replace("; ", "\n"))[0]
            self.assertEqual(list(row.items())[-1], ("findings", "queues-grow"))

    def test_a_picture_has_a_footnote(self):
        self.assertEqual(self.told(OVERLOAD + "PLOT active").lines[-1], "findings: queues-grow")
        self.told(STORM.format(3) + "COMPARE retries=0,3; PLOT goodput over=time to=a.svg")
        self.assertIn(">collapsed: the pool has collapsed with retries=3<", (self.folder / "a.svg").read_text())
        self.assertNotIn("findings", self.told(LOSS + "PLOT active").out)

    def test_strict_fails_on_a_warning_and_not_on_a_note(self):
        for script, status in ((OVERLOAD + "STATS", 0), (OVERLOAD + "STATS; EXPECT p99 > 0", 1),
                               (STORM.format(3) + "EXPECT requests > 0", 1), ("AT 5 DOWN 0", 1),
                               ("CONNECT a, x", 1), (LOSS + "EXPECT p99 > 0", 0), ("AT 5 DOWN 0; OOPS", 2)):
            with self.subTest(script):
                self.assertEqual(self.lbsh("--strict", stdin=script.replace("; ", "\n")).status, status)
        self.assertEqual(self.told(OVERLOAD + "EXPECT p99 > 0").findings("warning"), ["queues-grow"])


class Advice(Findings):
    """Under scenario=, a command at the prompt reaches nothing. A key does, or a line in the file."""

    def compare(self, script, keys):
        self.write("s.lb", script.replace("; ", "\n"))
        return self.ok(f"COMPARE scenario=s.lb {keys}")

    def test_it_works_when_followed(self):
        for finding, script, keys, advice, cured_script, cured_keys in (
                ("same-ties", "SET balancers=2; REQUEST 0 1", "seed=1 rank=p99", "the key ties=random",
                 "{}", "ties=random"),
                ("not-steady", "SERVERS 100; TRAFFIC for=15 rate=50 duration=exp(1)", "", "in the scenario's file",
                 "{}; STATS clear; TRAFFIC for=99 rate=50 duration=exp(1)", ""),
                ("unfired", "AT 5 DOWN 0; REQUEST 0 1", "", "file with a longer WAIT", "{}; WAIT 5", ""),
                ("idle-key", LOSS, "choices=2,3", "policy=two-choices", "{}", "policy=two-choices"),
                ("idle-key", FAILING.format("50%"), "retry-budget=off,1%", "in the scenario's file",
                 "SET retries=2; {}", ""),
                ("idle-key", "AT 0 SET policy=random; TRAFFIC 99 rate=9 duration=1", "policy=first,ring",
                 "SET policy=random replaces", "# {}", ""),
                ("late-set", LOSS + "SET policy=random", "", "COMPARE with policy=random", "{}", "policy=random"),
                ("unsure-workers", "SERVER 0-2 workers=2 most-workers=9; TRAFFIC 500 rate=5 duration=1", "",
                 "workers= with their real number", "{}", "workers=3"),
                ("unsure-end", "AT 5 FAULT 0 crash for=60 at-least=10; TRAFFIC 500 rate=5 duration=1", "",
                 "each FAULT in the scenario's file", "AT 5 FAULT 0 crash for=20 # {}", "")):
            with self.subTest(script):
                self.assertRegex(self.compare(script, keys).err, rf"\[{finding}\].*{advice}")
                self.assertNotIn(finding, self.compare(cured_script.format(script), f"{keys} {cured_keys}").findings())

    def test_a_backlog_is_told_only_beside_recovery(self):
        for keys, is_told in (("show=p99", False), ("show=p99 rank=p99", False), ("show=recovery", True),
                              ("seed=1 rank=recovery", True), ("", True)):
            self.assertEqual("backed-up" in self.compare(STALL.format("5m"), keys).findings(), is_told, keys)
        self.assertIn("backed-up", self.report("COMPARE scenario=s.lb show=p99")[0]["findings"])


class Once(Findings):
    def test_until_the_run_changes(self):
        looks = "STATS; PLOT load; PLOT active; STATS window=100; "
        self.assertEqual(self.told(OVERLOAD + looks).findings(), ["queues-grow"])
        self.assertEqual(self.told(OVERLOAD + looks + "WAIT 1; " + looks).findings(), ["queues-grow"] * 2)
        self.assertEqual(self.told(OVERLOAD + "EXPECT p99 > 0; WAIT 1; " * 3).findings(), ["queues-grow"])

    def test_a_pictures_note(self):
        self.assertEqual(self.told(FAILING.format("90%") + "PLOT load; WAIT 1; " * 3).findings(), ["hidden-tries"])

    def test_one_error_of_a_race(self):
        result = self.told(f"COMPARE scenario={TOP}/man/examples/course/[12]*.lb policy=first,bad.lua show=p99")
        self.assertEqual((result.out + result.err).count("nobody"), 1)


if __name__ == "__main__":
    unittest.main()
