"""MAX, and SIZE with mixed pools and faults."""
import os
import subprocess
import unittest

from harness import LBSH, Case

SLOTS = "SERVERS 10 1\nTRAFFIC 200000 rate=3 duration=exp(1)\n"
QUEUES = "SERVERS 4\nSET workers=1\nTRAFFIC 3000 rate=3 duration=exp(1)\n"
STORM = ("SERVERS 1\nSET workers=10 timeout=1s retries=3 retry-resample=on\n"
         "AT 20 FAULT 0 hang for=10s\nTRAFFIC for=100 rate=70 duration=exp(100ms)\n")
MIXED = "SERVERS 4 1 9 3 2\nSERVER 2 speed=2 name=fast\nTRAFFIC {} duration=forever\n"


class Max(Case):
    def values(self, script, key, bounds):
        return [row[key] for row in self.report(f"{script}MAX {key} {bounds}")]

    def test_erlangs_load_for_ten_slots(self):
        highest, failing = self.report(SLOTS + "MAX rate drop_rate=1%")
        self.assertAlmostEqual(highest["rate"], 4.46, delta=0.05)
        self.assertTrue(highest["rate"] < failing["rate"] <= 1.01 * highest["rate"])
        self.assertTrue(highest["drop_rate"] <= 0.01 < failing["drop_rate"])
        self.assertEqual([highest["meets"], failing["meets"]], [True, False])

    def test_the_rows_are_compares(self):
        for runs in (1, 3):
            rows = self.report(f"{QUEUES}MAX rate p99=9 runs={runs}")
            again = self.report(f"{QUEUES}COMPARE rate={rows[0]['rate']},{rows[1]['rate']} "
                                f"runs={runs}")
            self.assertEqual([(row["p99"], row["p99_ci"]) for row in rows],
                             [(row["p99"], row["p99_ci"]) for row in again])

    def test_whole_numbers_are_exact(self):
        self.assertEqual(self.values("SERVERS 7 1001\nTRAFFIC 5 duration=forever\n",
                                     "traffic.count", "rejected=0"), [7007, 7008])
        self.assertEqual(self.values("SERVERS 10 10\nTRAFFIC 70 duration=forever\n"
                                     "ROLLOUT down=1 every=2\nWAIT 1m\n", "rollout.batch", "lost=0"),
                         [3, 4])

    def test_keys_that_are_off_or_zero(self):
        burst = "SERVERS 1 1\nTRAFFIC 50 gap=0 duration=1\n"
        self.assertEqual(self.values(burst, "queue", "max_time=8 drop_rate=100%"), [7, 8])
        self.assertEqual(self.values(burst, "retries", "tries=50 drop_rate=100%"), [0, 1])
        boot = "SERVERS 1\nROLLOUT down=0 every=9\nTRAFFIC 20 gap=1 duration=0.1\n"
        self.assertEqual(self.values(boot, "rollout.boot", "failed=5"), [6, 6.01])

    def test_it_looks_upwards_where_low_values_fail(self):
        script = "SERVERS 1\nSET workers=1 timeout=1\nTRAFFIC 10 gap=0 duration=1\n"
        self.assertEqual(self.values(script, "timeout", "failed=7 max_time=7.5"), [7.99, 8])

    def test_a_distribution_keeps_its_shape(self):
        script = "SERVERS 1\nTRAFFIC 500 rate=1 duration=uniform(1,3)\n"
        self.assertEqual(self.values(script, "traffic.duration", "max_time=6")[0], "uniform(2s,6s)")

    def test_drops_that_no_bound_covers_are_not_allowed(self):
        script = "SERVERS 2 1\nTRAFFIC 50 gap=1 duration=1\n"
        self.assertEqual(self.values(script, "rate", "p99=1h"), [2, 2.01])
        self.fails("SERVERS 1\nFAULT 0 hang\nTRAFFIC 9 rate=1 duration=1\nMAX rate fail_rate=50%",
                   "no value of rate", "fail_rate is 100%")

    def test_a_recovery_that_never_comes_misses(self):
        rows = self.report(STORM + "MAX retries recovery=1m")
        self.assertEqual([(row["retries"], row["recovery"] is None) for row in rows],
                         [(0, False), (1, True)])

    def test_a_recovery_that_does_not_last_misses(self):
        longest, too_long = self.report(STORM + "MAX fault.for recovery=1m")
        self.assertLess(longest["fail_rate"], 0.2)
        self.assertIsNone(too_long["recovery"])

    def test_it_says_what_the_answer_rests_on(self):
        self.assertIn("present value, 3, already misses", self.ok(QUEUES + "MAX rate p99=5").out)
        self.assertNotIn("already", self.ok(QUEUES + "MAX rate p99=20").out)
        self.assertIn("no effect under health=off", self.ok(QUEUES + "MAX health-fall p99=20").err)
        self.assertIn("no-limit", self.ok(QUEUES + "MAX rate drop_rate=1%").findings())
        self.assertRegex(self.ok(QUEUES + "MAX rate p99=200").err, "without bound.*keeps up is 3.99")

    def test_bad_questions(self):
        for question, words in (("policy p99=1", "no quantity"), ("rate", "missing"),
                                ("rate=3 p99=1", "key comes first"), ("rate goodput=5", "no harm"),
                                ("fault.for p99=9", "no FAULT"), ("rate recovery=1", "no FAULT"),
                                ("rate p99=1ms", "no value of rate"), ("rat p99=1", "mean rate")):
            with self.subTest(question):
                self.fails(f"{QUEUES}MAX {question}", "stdin:4", words)

    def test_a_title_may_start_with_the_word(self):
        self.assertEqual(self.ok("Max load of servers\n2 1\n0\n5\n").lines, ["1"])

    @unittest.skipUnless(hasattr(os, "sched_setaffinity"), "needs processor affinity")
    def test_answers_do_not_depend_on_the_cores(self):
        script = QUEUES + "MAX stale p99=12\nMAX rate p99=9 runs=3\nSIZE wait_rate=1%"
        one = {min(os.sched_getaffinity(0))}
        alone = subprocess.run([LBSH, "--format", "csv"], input=script.encode(), env=self.env,
                               capture_output=True, check=True,
                               preexec_fn=lambda: os.sched_setaffinity(0, one))
        self.assertEqual(alone.stdout, self.ok(script, "--format", "csv").raw)

    def test_a_size_that_is_cut_short_has_the_answer_and_the_rows_of_whole_replays(self):
        load = "TRAFFIC 60000 rate=90 duration=exp(100ms)\n"
        for script, bounds in (("SET workers=1\n" + load, ("p99=1", "p50=0.075", "mean_time=0.2", "max_time=3", "p99_wait=0.1",
                                                           "mean_wait=0.001", "wait_rate=0.2")),
                               ("SET capacity=1\n" + load, ("drop_rate=0.01", "rejected=600", "failed=0")),
                               (f"SET workers=1\nTRAFFIC 9000 rate=300 duration=exp(100ms)\nWAIT 1h\nSTATS clear\n{load}",
                                ("p99=1",))):
            rows = self.report(f"SERVERS 12\n{script}COMPARE servers=1..32")
            for bound in bounds:
                figure, most = bound.split("=")
                fewest = min(row["servers"] for row in rows if row[figure] <= float(most))
                found = self.report(f"SERVERS 12\n{script}SIZE {bound}")[:2]
                self.assertEqual([(row["servers"], row[figure]) for row in found],
                                 [(n, rows[n - 1][figure]) for n in (fewest, fewest - 1)], bound)


class Runs(Case):
    FIXED = "SERVERS 4 1\nTRAFFIC 200 gap=1 duration=2.5\n"
    TYPED = "SERVERS 4 1\n" + "".join(f"REQUEST {n} 2.5\n" for n in range(200))

    def scenarios(self):
        self.write("log.csv", "start,duration\n" + "".join(f"{n},2.5\n" for n in range(200)))
        return self.FIXED, self.TYPED, "SERVERS 4 1\nREPLAY log.csv\n"

    def test_without_chance_they_are_said_to_have_no_effect(self):
        for scenario in self.scenarios():
            for command in ("COMPARE servers=2,3 runs=3", "COMPARE runs=3",
                            "MAX stale fail_rate=100% runs=3"):
                with self.subTest(scenario=scenario[:30], command=command):
                    result = self.ok(scenario + command, "--quiet")
                    self.assertIn("runs=3 has no effect", result.err)
                    self.assertNotRegex(result.out, r"±|\+-|Means of")
        self.assertEqual(self.report(self.FIXED + "COMPARE runs=3")[0]["rejected_ci"], 0)

    def test_chance_in_one_row_is_enough(self):
        result = self.ok(self.FIXED + "COMPARE policy=first,random runs=3")
        self.assertNotIn("no effect", result.err)
        self.assertIn("Means of 3 runs", result.out)

    def test_max_advises_them_only_where_a_run_differs(self):
        fixed, typed, logged = self.scenarios()
        for scenario, question in ((fixed, "rate"), (logged, "rate"), (typed, "fault.slow")):
            for policy, advised in (("least-conn", False), ("random", True)):
                with self.subTest(scenario=scenario[:30], policy=policy):
                    load = scenario.split("\n", 1)[1]
                    result = self.ok(f"SET policy={policy} workers=1\nSERVERS 4\nFAULT 0-3 slow=1\n"
                                     f"{load}MAX {question} mean_time=20", "--quiet")
                    self.assertIn("too high", result.out)
                    self.assertEqual("runs=10" in result.out, advised)


class Size(Case):
    def test_a_mixed_pool_keeps_the_fastest_and_adds_like_the_last(self):
        for requests, spare, servers, words in (
                (3, 0, 1, "fastest (fast) and leaves out 0-1, 3."),
                (13, 0, 3, "fastest (1, fast, 3) and leaves out 0."), (15, 0, 4, "keeps all 4."),
                (20, 0, 7, "adds 3 like the last, server 3."), (12, 1, 7, "hurt most to lose")):
            script = f"{MIXED.format(requests)}SIZE rejected=0 spare={spare}"
            with self.subTest(script):
                self.assertEqual(self.report(script)[0]["servers"], servers)
                self.assertIn(words, self.ok(script).out)

    def test_added_servers_take_all_of_the_last_but_its_name(self):
        traffic = "SET workers=1\nTRAFFIC 2000 rate=9 duration=exp(1)\n"
        row = self.report(f"SERVERS 1\nADD name=big\nSERVER big speed=2\n{traffic}SIZE p99=4")[0]
        typed = self.stats(f"SERVERS 1\nADD {row['servers'] - 1} speed=2\n{traffic}")
        self.assertGreater(row["servers"], 5)
        self.assertEqual(row["mean_time"], typed["mean_time"])

    def test_leaving_a_server_out_does_not_escape_its_fault(self):
        self.assertEqual(self.report("SERVERS 2\nSERVER 0 speed=2\nSET retries=1\nFAULT 1 crash\n"
                                     "TRAFFIC 50 rate=1 duration=1\nSIZE failed=0")[0]["servers"], 2)

    def test_a_recovery_that_never_comes_misses(self):
        rows = self.report(STORM + "SIZE recovery=10s")
        self.assertEqual([(row["servers"], row["recovery"]) for row in rows], [(2, 0), (1, None)])

    def test_a_pool_that_always_fails_has_not_recovered(self):
        rows = self.report("SERVERS 9 1\nAT 50 FAULT 0 slow=2 for=1\n"
                           "TRAFFIC for=99 gap=0.1 duration=1\nSIZE recovery=20s")
        self.assertIn(rows[0]["servers"], (9, 10))
        self.assertGreater(rows[1]["drop_rate"], 0.09)

    def test_it_looks_between_a_pool_that_was_cut_short_and_one_that_misses_otherwise(self):
        """Eight servers are too slow, and sixteen are still restarting when the traffic comes."""
        rows = self.report("SERVERS 16\nSET workers=1\nROLLOUT down=1 every=10 boot=2\nWAIT 115\n"
                           "TRAFFIC 60000 rate=900 duration=exp(10ms)\nSIZE p99=200ms")
        self.assertEqual([row["servers"] for row in rows], [10, 9])

    def test_it_says_when_servers_only_thin_out_a_fault(self):
        self.assertIn("thinned-fault", self.ok(
            "SET policy=round-robin\nFAULT 0 crash\nTRAFFIC 100 rate=1 duration=1\n"
            "SIZE fail_rate=10%").findings())


class Stories(Case):
    def test_a_storm_shows_its_causes_within_80_columns(self):
        lines = self.ok(STORM + "COMPARE retry-budget=off,10% discipline=fifo,lifo").lines
        self.assertEqual(lines[0].split()[2:6], ["fail_rate", "recovery", "amplification", "wasted"])
        self.assertLess(max(map(len, lines)), 80)


if __name__ == "__main__":
    unittest.main()
