"""PLOT timeline."""
import random
import re
import unittest
from xml.etree import ElementTree

from harness import Case

LECTURE = "SERVERS 2\nSET workers=1 policy=round-robin\nREQUEST 0 5\nREQUEST 0 1\nREQUEST 2 1\n"


def troubled(seed):
    """A scenario with some of everything that can happen to a try."""
    draw = random.Random(seed)
    choices = {"workers": "1 2", "queue": "0 3 unlimited", "queue-timeout": "off 500ms",
               "timeout": "off 1s 2s", "retries": "0 2", "retry-backoff": "0 300ms",
               "hedge": "off 700ms", "abandoned": "finish skip cancel", "health": "off 1s",
               "discipline": "fifo lifo sharing", "reconnect": "0 1s", "balancers": "1 2",
               "eject": "off 2", "policy": "least-conn random"}
    settings = " ".join(f"{key}={draw.choice(values.split())}" for key, values in choices.items())
    faults = "".join(
        f"AT {draw.randint(1, 15)} FAULT {server} "
        f"{draw.choice(['crash', 'hang', 'slow=3', 'errors=50% after=100ms'])} for=3\n"
        for server in range(3))
    return (f"SERVERS 3 3\nSET {settings} seed={seed}\n{faults}AT 8 DOWN 1\nAT 11 UP 1\n"
            "AT 5 TRAFFIC 10 rate=10 duration=exp(1)\nTRAFFIC for=20 rate=4 duration=exp(1)\n")


class Stays(Case):
    def stays(self, script, options=""):
        return [tuple(row.values()) for row in self.report(f"{script}PLOT timeline {options}")]

    def test_work_in_flight_is_followed_to_its_end(self):
        self.assertEqual(self.stays(LECTURE), [("request:0", 1, "server 0", 0, 0, None, 5, None),
                                               ("request:1", 1, "server 1", 0, 0, None, 1, None),
                                               ("request:2", 1, "server 0", 2, 5, None, 6, None)])

    def test_a_part_has_what_was_under_way(self):
        self.assertEqual(self.stays(LECTURE, "since=1 until=3"),
                         [("request:0", 1, "server 0", 1, 1, None, None, None),
                          ("request:2", 1, "server 0", 2, None, None, None, None)])
        self.assertEqual(self.stays(LECTURE, "since=5.5"),
                         [("request:2", 1, "server 0", 5.5, 5.5, None, 6, None)])

    def test_it_starts_at_the_clearing_unless_told(self):
        script = "REQUEST 0 1\nWAIT 5\nSTATS clear\nREQUEST 6 1\n"
        self.assertEqual([stay[0] for stay in self.stays(script)], ["request:1"])
        self.assertEqual(len(self.stays(script, "since=0")), 2)

    def test_the_queue_has_a_lane(self):
        script = "SERVERS 1 1\nSET queue=2 queue-timeout=3\n" + "REQUEST 0 2\n" * 4
        self.assertEqual(self.stays(script)[1:],
                         [("request:1", 1, "balancer", 0, None, None, 2, None),
                          ("request:2", 1, "balancer", 0, None, None, 3, "timed out"),
                          ("request:3", 1, "balancer", 0, None, None, 0, "rejected"),
                          ("request:1", 1, "server 0", 2, 2, None, 4, None)])

    def test_abandoned_work_outlasts_its_request(self):
        script = ("SERVERS 2\nSET timeout=1 retries=1 retry-backoff=1 retry-jitter=off\n"
                  "FAULT 1 crash\nSET policy=round-robin\nCONNECT a x for=9\n")
        self.assertEqual(self.stays(script), [("a", 1, "server 0", 0, 0, 1, 9, "timed out"),
                                              ("a", 1, "clients", 1, None, None, 2, None),
                                              ("a", 2, "server 1", 2, None, None, 2, "refused")])

    def test_a_hedge_wins(self):
        script = "SERVERS 2\nSET hedge=1 abandoned=cancel\nFAULT 0 hang\nREQUEST 0 2\n"
        self.assertEqual(self.stays(script), [("request:0", 1, "server 0", 0, 0, None, 3, "dropped"),
                                              ("request:0", 2, "server 1", 1, 1, None, 3, None)])
        self.assertIn("0#h", self.ok(script + "PLOT timeline").out)

    def test_a_standing_clock_goes_request_by_request(self):
        self.assertEqual(self.stays("SERVERS 2\nCONNECT a x\nSHUTDOWN 0\nDISCONNECT a\n")[0],
                         ("a", 1, "server 0", 1, 1, None, 2, "evicted"))

    def test_the_bars_agree_with_stats(self):
        for seed in range(40):
            script = troubled(seed) + "WAIT 10m\n"
            with self.subTest(script):
                stats, rows = self.stats(script), self.report(script + "PLOT timeline")
                placed = [row for row in rows if row["lane"].startswith("server")]
                self.assertEqual([row for row in rows if row["end"] is None], [])
                self.assertEqual(
                    (len({row["request"] for row in rows}),
                     len({(row["request"], row["try"]) for row in rows if row["lane"] != "clients"}),
                     sum(row["outcome"] == "timed out" for row in rows),
                     len(placed)),
                    (stats["requests"], stats["tries"], stats["timeouts"],
                     sum(row["tries"] for row in self.report(script + "STATS servers"))))
                for point in self.report(script + "PLOT active")[1:30]:
                    there = [sum(row["start"] < point["x"] < row["end"] for row in placed),
                             sum(row["start"] <= point["x"] <= row["end"] for row in placed)]
                    self.assertTrue(there[0] <= point["y"] <= there[1], (point, there))


class Pictures(Case):
    def texts(self, script):
        self.ok(script + " to=t.svg overwrite=on")
        return list(ElementTree.parse(self.folder / "t.svg").getroot().itertext())

    def test_the_lecture(self):
        self.assertEqual(self.ok(LECTURE + "PLOT timeline").lines[3:], [
            "Timeline                                                 2 servers, round-robin",
            ". waiting  = work  0 is request:0",
            "                                now",
            "server 0 +[0======================================================]",
            "         |                       [2................................==========]",
            "server 1 +[1========]            :",
            "         ++----------+-----------^----------+----------+-----------+----------+",
            "          0          1           2          3          4           5          6",
            "                                        time (s)"])
        self.assertLessEqual({"request:0", "request:1", "request:2", "server 1", "waiting", "now"},
                             set(self.texts(LECTURE + "PLOT timeline")))

    def test_a_fault_is_on_its_servers_lane(self):
        script = "SERVERS 2\nAT 1 FAULT 1 hang for=2\nREQUEST 0 4\nWAIT 4\nPLOT timeline"
        shaded = [line for line in self.ok(script).lines if "//" in line]
        self.assertEqual([(line[:8], line.index("/"), line.rindex("/")) for line in shaded],
                         [("server 1", 27, 60)])
        self.assertIn("hung", self.texts(script))

    def test_of_too_many_it_draws_the_first_and_says_so(self):
        for servers in (1, 8, 5000):
            script = f"SERVERS {servers}\nTRAFFIC 3000 rate=100 duration=exp(1)\nPLOT timeline"
            result = self.ok(script)
            drawn = int(re.search(r"the first (\d+) of 3000 requests", result.out)[1])
            bars = " ".join(re.split("[+|]", line, maxsplit=1)[1] for line in result.lines[3:-3])
            self.assertEqual(sorted(map(int, re.findall(r"\d+", bars))), list(range(drawn)))
            self.assertIn("since=", result.err)
            self.assertRegex("".join(self.texts(script)), r"the first \d+ of 3000 requests")

    def test_any_trouble_fits_a_screen(self):
        for seed in range(15):
            lines = self.ok(troubled(seed) + "PLOT timeline since=4").lines
            self.assertLessEqual(len(lines), 22)
            self.assertLessEqual(max(map(len, lines)), 79)
            self.assertIn("server 2", self.texts(troubled(seed) + "PLOT timeline"))

    def test_it_stops_at_the_limit_of_tries(self):
        script = "SET max-age=1s\nTRAFFIC 100 gap=0 duration=forever\nWAIT 1h\nPLOT timeline"
        self.assertIn("this ends at 100s", self.ok(script).err)

    def test_ids_stay_text(self):
        script = "CONNECT <a&\033[2J> x for=1\nPLOT timeline"
        self.assertIn("<a&\\x1b[2J>", self.texts(script))
        self.assertNotIn("\033", "".join(self.ok(script).lines[1:]))

    def test_errors(self):
        for script, words in (("PLOT timeline", "nothing to show"),
                              (LECTURE + "PLOT timeline since=7", "no request"),
                              (LECTURE + "PLOT timeline since=2 until=2", "later"),
                              (LECTURE + "PLOT timeline until=soon", "soon"),
                              (LECTURE + "PLOT timeline scale=log", "scale=log"),
                              (LECTURE + "PLOT load since=1", "PLOT timeline")):
            with self.subTest(script):
                self.fails(script, words)


if __name__ == "__main__":
    unittest.main()
