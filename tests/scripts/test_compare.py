"""COMPARE and SIZE: the scenario replayed with something changed."""
import math
import os
import subprocess
import unittest

from harness import LBSH, TOP, Case

TRAFFIC = "TRAFFIC 2000 rate=3 duration=exp(1)\n"
QUEUES = "SERVERS 4\nSET workers=1\n" + TRAFFIC
TYPED = "SERVERS 3\nCONNECT a x\nCONNECT b y\nCONNECT c z\nCONNECT d w\nSHUTDOWN 0\n"


class Replays(Case):
    def same_figures(self, row, script, at_last=()):
        stats = {name: value for name, value in self.stats(script).items() if name in row}
        stats.update({name: self.stats(script + "WAIT 1h")[name] for name in at_last})
        self.assertGreater(len(stats), 20)
        self.assertEqual({name: row[name] for name in stats}, stats)


class Compare(Replays):
    def test_a_row_is_the_scenario_with_that_value(self):
        for key, typed in (("policy=random", QUEUES.replace("workers", "policy=random workers")),
                           ("servers=6", QUEUES.replace("SERVERS 4", "SERVERS 6")),
                           ("rate=2.5", QUEUES.replace("rate=3", "rate=2.5")),
                           ("capacity=2", QUEUES.replace("SERVERS 4", "SERVERS 4 2")),
                           ("workers=2", QUEUES.replace("workers=1", "workers=2")),
                           ("seed=9", "SET seed=9\n" + QUEUES)):
            with self.subTest(key):
                self.same_figures(self.report(f"{QUEUES}COMPARE {key}")[0], typed)

    def test_a_key_holds_over_set_and_rules(self):
        script = f"{QUEUES}SET policy=first\n{TRAFFIC}RULES failover\n{TRAFFIC}"
        self.same_figures(self.report(script + "COMPARE policy=round-robin")[0],
                          "SET policy=round-robin\n" + QUEUES + TRAFFIC * 2)

    def test_a_setting_holds_over_compared_rules_in_either_order(self):
        for keys in ("rules=dispatch capacity=3", "capacity=3 rules=dispatch"):
            row = self.report(f"{TYPED}COMPARE {keys}")[0]
            self.assertEqual((row["rejected"], row["max_load"]), (0, 3))

    def test_the_checks_that_the_scenario_has_give_its_own_figures(self):
        case = TOP / "tests/incidents/crash"
        script = f'IMPORT "{case}/A.cfg"\nFIT "{case}/A.log.gz"\n'
        self.assertEqual(self.report(script + "COMPARE health=3s,1s")[0]["failed"], self.stats(script)["failed"])

    def test_the_state_is_left_alone(self):
        self.assertEqual(self.stats(f"{QUEUES}COMPARE policy=random,ring runs=2\n{TRAFFIC}"),
                         self.stats(QUEUES + TRAFFIC))
        self.assertEqual(self.stats(f"{QUEUES}COMPARE servers=2,3\nUNDO")["requests"], 0)

    def test_ranges_and_combinations(self):
        rows = self.report(TYPED + "COMPARE servers=2..3,8 stale=0..1s..500ms")
        self.assertEqual([(row["servers"], row["stale"]) for row in rows],
                         [(servers, stale) for servers in (2, 3, 8) for stale in (0, 0.5, 1)])

    def test_values_are_shown_as_written(self):
        lines = self.ok(TYPED + "COMPARE stale=off bound=1.0001,1.0002", "--quiet").lines
        self.assertEqual([line.split()[:2] for line in lines[1:3]],
                         [["off", "1.0001"], ["off", "1.0002"]])

    def test_intervals_are_students(self):
        row = self.report(QUEUES + "COMPARE policy=least-conn runs=2")[0]
        first = self.stats(QUEUES)["mean_time"]
        self.assertNotEqual(row["mean_time"], first)
        self.assertAlmostEqual(row["mean_time_ci"] / abs(row["mean_time"] - first), 12.706, delta=0.02)
        self.assertEqual(row["requests_ci"], 0)

    def test_runs_differ_even_after_set_seed(self):
        row = self.report(f"SERVERS 4\nSET seed=3\n{TRAFFIC}COMPARE runs=3")[0]
        self.assertGreater(row["mean_time_ci"], 0)

    def test_a_quantile_is_never_claimed_to_be_exact(self):
        row = self.report("TRAFFIC 5000 rate=1 duration=uniform(1,1.002)\nCOMPARE runs=3")[0]
        self.assertGreater(row["p50_ci"], 0)

    def test_what_a_variant_cannot_apply_is_skipped(self):
        script = "SERVERS 1 1\n" + "CONNECT a\n" + 2 * "CONNECT b\n" + 2 * "CONNECT c\n"
        script += "COMPARE servers=9,2,1"
        self.assertEqual([row["skipped"] for row in self.report(script)], [2, 1, 0])
        self.assertIn("skipped", self.ok(script, "--quiet").lines[0])

    def test_servers_needs_like_servers(self):
        self.fails(f"SERVERS 2 1 2\n{TRAFFIC}COMPARE servers=3", "like servers", "capacity")
        self.fails(f"SERVER 1 speed=2\n{TRAFFIC}COMPARE servers=3", "like servers", "speed")
        self.same_figures(self.report(f"SERVERS 2 1 2\n{TRAFFIC}COMPARE servers=3 capacity=2")[0],
                          "SERVERS 3 2\n" + TRAFFIC)
        self.same_figures(
            self.report(f"SERVERS 2\nSERVER 0-1 capacity=2 speed=2\n{TRAFFIC}COMPARE servers=3")[0],
            "SERVERS 3 2\nSERVER 0-2 speed=2\n" + TRAFFIC)

    def test_where_typed_rows_part(self):
        self.assertIn("with rules=restart, a is rerouted to server 0 (stdin:6); "
                      "with rules=failover, a is rerouted to server 1",
                      self.ok(TYPED + "COMPARE rules=restart,failover").out)
        self.assertIn("with policy=first, b goes to server 0",
                      self.ok(TYPED + "COMPARE policy=least-conn,haproxy-leastconn,first").out)
        self.assertIn("do not part", self.ok(TYPED + "COMPARE seed=1,2").out)
        self.assertNotIn("part", self.ok(QUEUES + "COMPARE seed=1,2").out)

    def test_overloaded_rows_are_named(self):
        self.assertRegex(self.ok(QUEUES + "COMPARE servers=2..4").err,
                         r"\[queues-grow\] .* with servers=2; servers=3:")
        self.assertIn("[queues-grow] the queues grow without bound with rate=5:",
                      self.ok(QUEUES.replace("rate=3", "gap=const(1)") + "COMPARE rate=2,5").err)

    def test_the_table_fits_80_columns(self):
        self.env["COLUMNS"] = "200"
        lines = self.ok(f"SERVERS 4 3\nSET workers=1\nROLLOUT down=9 every=20\n{TRAFFIC}COMPARE "
                        "policy=haproxy-leastconn,random reconnect=uniform(0,30s) runs=3").lines
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_show_picks_the_columns(self):
        self.assertEqual(self.ok(QUEUES + "COMPARE servers=5 show=p50,busy").lines[0].split(),
                         ["servers", "p50", "busy"])

    @unittest.skipUnless(hasattr(os, "sched_setaffinity"), "needs processor affinity")
    def test_results_do_not_depend_on_the_cores(self):
        script = QUEUES + "COMPARE policy=random,two-choices,ring servers=4..6 runs=5"
        one = {min(os.sched_getaffinity(0))}
        alone = subprocess.run([LBSH, "--format", "csv"], input=script.encode(), env=self.env,
                               capture_output=True, check=True,
                               preexec_fn=lambda: os.sched_setaffinity(0, one))
        self.assertEqual(alone.stdout, self.ok(script, "--format", "csv").raw)

    def test_bad_sweeps(self):
        for sweep, words in (("polcy=first", "did you mean policy"), ("servers=9..8", "no range"),
                             ("servers=1m..2m", "no range"), ("servers=0", "at least 1"),
                             ("seed=1 seed=2", "twice"), ("policy=first,", "needs values"),
                             ("seed=1..200 servers=1..200", "limit"), ("rate=5", "needs TRAFFIC"),
                             ("seed=1 show=p98", "p98")):
            with self.subTest(sweep):
                self.fails(f"{TYPED}COMPARE {sweep}", "stdin:7", words)


class Size(Replays):
    def test_the_rows_are_the_answer_one_fewer_and_erlangs(self):
        scenario = "SERVERS {} 2\nTRAFFIC 5000 gap=pareto(0.1,1.5) duration=exp(1)\n"
        rows = self.report(scenario.format(3) + "SIZE drop_rate=1%")
        self.assertEqual([row["pool"] for row in rows], ["fewest", "one-fewer", "erlang-b"])
        self.assertEqual(rows[1]["servers"], rows[0]["servers"] - 1)
        self.assertLessEqual(rows[0]["drop_rate"], 0.01)
        self.assertGreater(rows[1]["drop_rate"], 0.01)
        self.assertEqual(rows[2]["servers"], math.ceil(18 / 2))  # 18 slots for 10 erlangs
        for row in rows:
            self.same_figures(row, scenario.format(row["servers"]), ("succeeded", "fail_rate"))

    def test_a_bound_may_be_met_exactly(self):
        script = "SET capacity=1\nTRAFFIC 100 duration=forever\nSIZE drop_rate=7%"
        self.assertEqual(self.report(script)[0]["servers"], 93)

    def test_a_time_bound_implies_no_drops(self):
        rows = self.report("SET capacity=1\nTRAFFIC 100 gap=1 duration=5\nSIZE p99=5s")
        self.assertEqual([row["servers"] for row in rows], [5, 4])

    def test_a_bound_on_waiting(self):
        rows = self.report(QUEUES + "SIZE p99=5500ms lost=0")
        self.assertLessEqual(rows[0]["p99"], 5.5)
        self.assertGreater(rows[1]["p99"], 5.5)

    def test_spare_and_rollouts_need_one_more(self):
        script = "SET capacity=10\nTRAFFIC 100 duration=forever\n"
        self.assertEqual(self.report(script + "SIZE rejected=0 spare=1")[0]["servers"], 11)
        self.assertEqual(self.report(script + "ROLLOUT down=1 every=5\nWAIT 1h\n"
                                     "SIZE rejected=0 lost=0")[0]["servers"], 11)

    def test_settings_made_after_the_requests_hold(self):
        settings = "SET capacity=3\nSET workers=1 policy=random\n"
        question = "SIZE drop_rate=2% mean_time=2"
        self.assertEqual(self.report(TRAFFIC + settings + question)[:2],
                         self.report(settings + TRAFFIC + question)[:2])

    def test_says_what_the_answer_leaves_out(self):
        self.assertIn("leaves out 1 command",
                      self.ok("SERVERS 1 1\nCONNECT a\nCONNECT b\nCONNECT b\nSIZE rejected=0").err)

    def test_says_when_rejections_decide_a_bound_on_time(self):
        self.assertIn("With one fewer, rejected is", self.ok(f"SET workers=1 capacity=2\n{TRAFFIC}SIZE p99=1h").out)

    def test_questions_without_an_answer(self):
        hot = TRAFFIC.replace("\n", " objects=1\n")
        for script, words in (
                (f"SET capacity=2\n{hot}SIZE drop_rate=1%", "o1 is pinned"),
                (f"SET workers=1\n{hot}SIZE p99=20", "pinned to one server and wait"),
                (f"SET workers=1\n{hot}SIZE p99=1", "durations themselves"),
                (f"SET capacity=2\n{TRAFFIC}SIZE p99=250ms", "durations themselves"),
                (f"{TRAFFIC}SIZE drop_rate=1%", "nothing is ever rejected"),
                (f"SET workers=1\n{TRAFFIC}SIZE drop_rate=1%", "or bound a time"),
                (f"SET capacity=0\n{TRAFFIC}SIZE drop_rate=1%", "capacity 0"),
                (f"SET workers=1 policy=first\n{TRAFFIC}SIZE p99=20", "because first sends"),
                (f"SET capacity=1 sticky=off policy=modulo\n{hot}SIZE drop_rate=1%", "modulo"),
                (f"SET workers=1 sticky=off policy=ring points=4\n{hot}SIZE p99=20", "ring sends"),
                ("SET capacity=2\nCONNECT a x\nSIZE p99=1", "undefined"),
                (f"SET capacity=2\n{TRAFFIC}STATS clear\nSIZE drop_rate=1%", "undefined"),
                (f"SET capacity=2\n{TRAFFIC}SIZE recovery=1m", "no FAULT"),
                (TRAFFIC + "SIZE p99=1 p99=2", "twice"),
                ("SIZE drop_rate=1%", "no requests"), (TRAFFIC + "SIZE placed=5", "do not lower")):
            with self.subTest(script):
                self.fails(script, words)


if __name__ == "__main__":
    unittest.main()
