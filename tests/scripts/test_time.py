"""The clock, workers, generated traffic, and the figures that come of them."""
import collections
import math
import random
import unittest

from harness import Case


class Clock(Case):
    def test_an_end_comes_before_an_arrival_at_the_same_time(self):
        script = "SERVERS 1 1\nCONNECT a x for=30s\nWAIT {}\nCONNECT b y"
        self.assertEqual(self.stats(script.format("30s"))["rejected"], 0)
        self.assertEqual(self.stats(script.format("29.999999s"))["rejected"], 1)

    def test_work_in_flight_counts_as_if_it_ran_to_its_end(self):
        stats = self.stats("SERVERS 1\nSET workers=1\nCONNECT a x for=10\nCONNECT b y for=1\n"
                           "CONNECT c z for=4")
        self.assertEqual((stats["active"], stats["mean_time"], stats["mean_wait"],
                          stats["max_time"]), (3, 12, 7, 15))

    def test_stats_does_not_move_the_clock(self):
        self.assertEqual(self.stats("CONNECT a x for=10\nSTATS\nWAIT 9")["active"], 1)

    def test_speed_applies_to_work_started_later(self):
        stats = self.stats("SERVERS 1\nSET workers=1\nCONNECT a x for=10\nCONNECT b y for=10\n"
                           "SERVER 0 speed=0.5")
        self.assertEqual((stats["mean_time"], stats["max_time"]), (20, 30))

    def test_a_rerouted_connection_keeps_the_work_it_has_left(self):
        script = "SERVERS 2\nSERVER 1 speed={}\nCONNECT a x for=10\nWAIT 4\nDOWN 0"
        self.assertEqual(self.stats(script.format(1))["max_time"], 10)
        self.assertEqual(self.stats(script.format(2))["max_time"], 7)

    def test_busy_share_of_each_server(self):
        rows = self.report("SERVERS 2\nSET workers=2\nCONNECT a x for=5\nWAIT 10\nSTATS servers")
        self.assertEqual([row["busy"] for row in rows], [0.25, 0])

    def test_stale_loads_make_a_herd_that_capacity_stops(self):
        lines = self.ok("SERVERS 3 3\nSET stale=1s\n" +
                        "".join(f"CONNECT c{i} o{i}\n" for i in range(4)) +
                        "WAIT 1\nCONNECT d p\nCONNECT e q\n").lines
        self.assertEqual([line.split()[1] for line in lines], list("000122"))

    def test_clear_forgets_the_warm_up(self):
        stats = self.stats("CONNECT a x for=100\nWAIT 1\nSTATS clear\nCONNECT b y for=2")
        self.assertEqual((stats["requests"], stats["active"], stats["max_time"]), (1, 2, 2))

    def test_quantiles_are_within_one_per_cent(self):
        for seed in range(4):
            draws = random.Random(seed)
            times = [round(10 ** draws.uniform(-4, 2 + seed), 6) for _ in range(1000)]
            stats = self.stats("".join(f"CONNECT c{i} o for={time:.6f}\n"
                                       for i, time in enumerate(times)))
            times.sort()
            self.assertAlmostEqual(stats["p50"] / times[499], 1, delta=0.01)
            self.assertAlmostEqual(stats["p99"] / times[989], 1, delta=0.01)


class Traffic(Case):
    def test_each_law_has_its_mean_and_median(self):
        count = 40000
        for law, deviation, median in (
                ("const(2)", 0, 2), ("exp(2)", 2, 2 * math.log(2)), ("uniform(1,3)", 0.58, 2),
                ("lognormal(2,1)", 2.63, 2 * math.exp(-0.5)), ("pareto(2,5)", 0.52, 1.6 * 2 ** 0.2)):
            with self.subTest(law):
                stats = self.stats(f"TRAFFIC {count} rate=10 duration={law}")
                self.assertAlmostEqual(stats["mean_time"], 2, delta=5 * deviation / count ** 0.5)
                self.assertAlmostEqual(stats["p50"] / median, 1, delta=0.045)

    def test_rounding_does_not_bias_a_high_rate(self):
        stats = self.stats("TRAFFIC for=50ms rate=3000000 duration=exp(2us)")
        self.assertAlmostEqual(stats["requests"], 150000, delta=5 * math.sqrt(150000))
        self.assertAlmostEqual(stats["mean_time"] / 2e-6, 1, delta=5 / math.sqrt(150000))

    def test_the_clock_stays_at_the_last_arrival(self):
        script = "TRAFFIC for=11s gap=const(2) duration=const(3)\n"
        stats = self.stats(script)
        self.assertEqual((stats["requests"], stats["active"]), (5, 2))
        self.assertEqual(self.report(script + "AT +1 DOWN 0\nAT")[0]["time"], 11)

    def test_objects_follow_zipfs_law(self):
        rows = self.report("SERVERS 3\nTRAFFIC 22000 duration=forever objects=3 skew=1\n"
                           "STATS servers")
        for load, expected in zip(sorted(row["load"] for row in rows), (4000, 6000, 12000)):
            self.assertAlmostEqual(load, expected, delta=5 * math.sqrt(22000 / 4))

    def test_requests_without_an_object_hash_by_serial_number(self):
        for policy in ("modulo", "ring"):
            stats = self.stats(f"SERVERS 4\nSET policy={policy}\nTRAFFIC 4000 duration=forever")
            self.assertGreater(stats["min_load"], 700)

    def test_generated_requests_get_a_note_and_no_lines(self):
        result = self.ok("SERVERS 3\nTRAFFIC 90 duration=forever\nDOWN 0\nSHUTDOWN 1")
        self.assertEqual(result.out, "")
        self.assertEqual(len(result.err.splitlines()), 3)

    def test_every_policy_meets_the_same_requests(self):
        seen = collections.Counter()
        for policy in ("least-conn", "random", "two-choices", "ring"):
            stats = self.stats(f"SET policy={policy}\n" +
                               "TRAFFIC for=50 rate=9 duration=exp(1) objects=20\n" * 2)
            seen[stats["requests"], stats["max_time"], stats["active"]] += 1
        self.assertEqual(len(seen), 1)

    def test_undo_and_save_keep_the_streams(self):
        start = ("SERVERS 4 5\nSET workers=2 stale=300ms policy=two-choices seed=5\n"
                 "SERVER 1 speed=0.7\nTRAFFIC 500 rate=7.3 duration=lognormal(1,0.5) objects=30 "
                 "skew=0.9\nSTATS clear\nCONNECT a x for=2.01\nWAIT 1\n")
        more = "TRAFFIC for=1m gap=uniform(0,0.3) duration=pareto(1,2.5)\n"
        expected = self.stats(start + "SAVE saved.lb\n" + more)
        self.assertEqual(self.stats(start + more + "WAIT 5\nUNDO 2\n" + more), expected)
        self.assertEqual(self.stats("SOURCE saved.lb\n" + more), expected)

    def test_bad_recipes(self):
        for recipe, words in (("10 rate=1", "duration="), ("10 duration=exp(1)", "rate="),
                              ("10 for=1 rate=1 duration=1", "not both"),
                              ("10 rate=1 gap=1 duration=1", "not both"),
                              ("for=1 gap=0 duration=1", "never passes"),
                              ("10 rate=1 duration=pareto(1,1)", "above 1"),
                              ("10 rate=1 duration=1 skew=1", "objects=")):
            with self.subTest(recipe):
                self.fails("TRAFFIC " + recipe, "stdin:1", words)


if __name__ == "__main__":
    unittest.main()
