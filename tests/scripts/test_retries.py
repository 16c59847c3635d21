"""Clients that time out, retry and hedge, and traffic as it really comes."""
import random
import unittest

from harness import Case, policies

STORM = ("SERVERS 1\nSET workers=10 timeout=1s retries=3 retry-resample=on\nAT 60 FAULT 0 hang for=10s\n{}\n"
         "TRAFFIC for=5m rate=70 duration=exp(100ms)\n")


class TimeOuts(Case):
    def test_what_becomes_of_abandoned_work(self):
        script = "SERVERS 1; SET workers=1 timeout=2 abandoned={}; REQUEST 0 4; REQUEST 0 4; WAIT "
        for rule, active, wasted in (("finish", 2, 0.75), ("skip", 1, 0.5), ("cancel", 0, 0)):
            self.figures(script.format(rule) + "3", active=active, timeouts=2, failed=2)
            self.figures(script.format(rule) + "9", wasted=wasted, succeeded=0, mean_time=None)

    def test_work_that_ends_on_time_succeeds(self):
        self.figures("SET timeout=2; REQUEST 0 2; WAIT 5", succeeded=1, timeouts=0)

    def test_the_balancer_stops_counting(self):
        self.assertEqual(self.log("SERVERS 1 1; SET timeout=1; CONNECT a x for=9; WAIT 1; CONNECT a x"), ["a 0"] * 2)


class Retries(Case):
    def test_elsewhere(self):
        script = "SET retries=3 retry-elsewhere={}; FAULT 0-1 crash; CONNECT a x"
        self.assertEqual(self.log(script.format("on")), ["a 0", "a 1", "a 2"])
        self.assertEqual(self.log(script.format("off")), ["a 0"] * 4)
        self.figures(script.format("on"), requests=1, placed=1, tries=3, amplification=3, failed=0)
        self.assertEqual(self.log("SET retry-on=timeout+error; " + script.format("on")), ["a 0"])

    def test_back_to_the_same_server(self):
        script = "SET policy=round-robin retries=2 retry-elsewhere=never {}; FAULT 0 crash; CONNECT a x"
        self.assertEqual(self.log(script.format("")), ["a 0"] * 3)
        self.assertEqual(self.log(script.format("eject=2")), ["a 0", "a 0", "a 1"])

    def test_the_back_off_doubles_up_to_64_times(self):
        self.figures("SERVERS 1; SET retries=9 retry-backoff=1 retry-jitter=off; FAULT 0 crash for=200; REQUEST 0 0",
                     max_time=255)

    def test_the_budget(self):
        script = "SERVERS 1; SET retries=99 retry-budget=10%; FAULT 0 crash; TRAFFIC {} gap=1 duration=1"
        for requests, tries in ((1, 11), (10, 20), (11, 22)):
            self.figures(script.format(requests), tries=tries)

    def test_an_evicted_client_that_is_turned_away_retries(self):
        script = "SERVERS 1; SET retries={} retry-backoff=2 retry-jitter=off; CONNECT a x; DOWN 0; AT 3 UP 0; WAIT 9"
        self.figures(script.format(2), rerouted=1, lost=0, active=1)
        self.figures(script.format(1), rerouted=0, lost=1, failed=1, rejected=0)

    def test_the_first_success_of_a_hedge_wins(self):
        script = "SERVERS 2; SET hedge=1; FAULT 0 slow=5; CONNECT a x for=2; WAIT 4"
        self.assertEqual(self.log(script), ["a 0", "a 1"])
        self.figures(script, succeeded=1, max_time=3, tries=2, active=1, failed=0)

    def test_why_tells_the_whole_life(self):
        script = ("SERVERS 2 1\nSET queue=1 timeout=2 retries=5 retry-backoff=1 retry-jitter=off retry-budget=0%\n"
                  "FAULT 0-1 hang\nREQUEST 0 1\nREQUEST 0 1\nREQUEST 1 1\nWAIT 1m\n")
        story = self.ok(script + "WHY request:2").out
        for part in ("at 1s, try 1 joined the queue", "after 1s in the queue", "backs off for 2s",
                     "try 4 timed out", "the budget allowed no retry"):
            self.assertIn(part, story)
        self.assertEqual(self.ok(script + "WHY failed").out, self.ok(script + "WHY request:0").out)

    def test_why_picks_one_unless_a_connection_has_that_id(self):
        script = "REQUEST 0 1\nREQUEST 0 3\nREQUEST 0 2\nWAIT 9\n"
        self.assertIn("request:1 was", self.ok(script + "WHY slowest").out)
        self.assertIn("slowest is on", self.ok(script + "CONNECT slowest x\nWHY slowest").out)
        self.fails(script + "WHY failed", "no request has failed")

    def test_why_points_to_a_slower_request_that_has_not_ended(self):
        script = "CONNECT c\nREQUEST 0 2\nREQUEST 1 99\nREQUEST 1.5 99\nWAIT {}\nWHY slowest"
        self.assertIn("after 9s; see WHY request:2", self.ok(script.format(8.5)).err)
        self.assertNotIn("under way", self.ok(script.format(1)).err)


class Collapse(Case):
    def test_recovery_or_collapse(self):
        self.assertIn("collapsed", self.ok(STORM.format("") + "STATS").err)
        self.assertIsNone(self.stats(STORM.format(""))["recovery"])
        rows = self.report(STORM.format("SET retry-budget=10%") + "COMPARE retries=0,3 runs=20")
        self.assertTrue(16 <= rows[0]["recovery"] <= 27 and 25 <= rows[1]["recovery"] <= 35, rows)

    def test_a_cure_in_mid_outage_fires_under_compare_too(self):
        rows = self.report(STORM.format("AT 100 SET discipline=lifo") + "COMPARE discipline=fifo")
        self.assertTrue(30 <= rows[0]["recovery"] <= 60, rows)

    def test_one_good_second_before_a_collapse_is_no_recovery(self):
        script = STORM.format("").replace("for=10s", "for=1.27s")
        self.assertIn("collapsed", self.ok(script + "STATS").err)
        self.assertEqual([row["recovery"] is None for row in self.report(script + "COMPARE retries=0,3")],
                         [False, True])

    def test_a_lasting_fault_is_no_collapse(self):
        self.assertNotIn("collapsed", self.ok("FAULT 0 crash\nTRAFFIC 99 rate=1 duration=1\nSTATS").err)

    def test_too_many_tries_stop_the_command_and_change_nothing(self):
        result = self.lbsh("--keep-going", stdin="SERVERS 1\nFAULT 0 hang\nCONNECT a x\n"
                           "TRAFFIC 100000000 rate=1000 duration=1\nEXPECT requests = 1")
        self.assertIn("4000000 tries", result.err)
        self.assertNotIn("missed", result.err + result.out)
        self.assertEqual(result.status, 2)


class Traffic(Case):
    def test_a_closed_loop(self):
        self.figures("TRAFFIC for=10 clients=3 think=1 duration=2", requests=12, peak_active=3)
        self.figures("TRAFFIC 7 clients=3 think=1 duration=2", requests=7)
        rows = self.report("SET keepalive=5\nTRAFFIC 99 clients=1 think=1 duration=1\nADD\nSET policy=random\n"
                           "TRAFFIC 99 clients=1 think=2 duration=1\nSTATS servers")
        self.assertEqual([row["placed"] for row in rows], [198, 0, 0, 0])

    def test_clients_that_loop_or_wait_for_ever(self):
        self.fails("FAULT 0-2 crash\nTRAFFIC for=1 clients=2 think=0 duration=1", "within one instant", "think=")
        result = self.ok("SET health=1 health-fall=99\nFAULT 0-2 hang\nTRAFFIC 99 clients=2 think=0 duration=1")
        self.assertIn("stopped early", result.err)
        self.figures("SET max-age=1; FAULT 0-2 errors=100% after=2; TRAFFIC 10 clients=2 think=1 duration=1", requests=10)

    def test_a_ramp_is_even(self):
        for first, last, early in ((0, 2000, 25000), (2000, 0, 75000), (500, 1500, 37500)):
            script = f"AT 0 TRAFFIC for=100 rate={first} final-rate={last} duration=0\nWAIT "
            self.assertAlmostEqual(self.stats(script + "50")["requests"], early, delta=1000)
            self.assertAlmostEqual(self.stats(script + "500")["requests"], 100000, delta=1200)

    def test_a_burst_leaves_the_steady_load_as_it_was(self):
        steady = "TRAFFIC for=100 rate=10 duration=exp(1)"
        self.assertEqual(self.stats(f"AT 5 TRAFFIC 300 rate=50 duration=exp(1)\n{steady}")["requests"],
                         self.stats(steady)["requests"] + 300)

    def test_what_cannot_be(self):
        for line, part in (("AT 1 SET seed=2", "cannot be scheduled"), ("AT 1 SET balancers=2", "cannot be scheduled"),
                           ("AT 1 SET first-server=1", "cannot be scheduled"), ("AT 1 SET format=csv", "shell"),
                           ("AT 1 WAIT 1", "FAULT"), ("TRAFFIC 9 clients=2 duration=1", "think="),
                           ("TRAFFIC 9 rate=1 think=1 duration=1", "clients="),
                           ("TRAFFIC 9 clients=2 think=1 rate=1 duration=1", "rate="),
                           ("TRAFFIC 9 rate=1 final-rate=2 duration=1", "for="), ("SET retry-on=error+", "failure")):
            with self.subTest(line):
                self.fails(line, part)


def random_scenario(rng):
    options = {"policy": policies(), "workers": (1, 3), "capacity": (2, 6), "queue": (3, "unlimited"),
               "queue-timeout": (1,), "timeout": (2, "500ms"), "retries": (1, 3), "hedge": ("300ms",),
               "retry-backoff": ("100ms",), "retry-budget": ("12.5%",), "abandoned": ("skip", "cancel"),
               "discipline": ("lifo", "sharing"), "health": (1,), "eject": (2,), "balancers": (3,),
               "keepalive": (2,), "slow-start": (4,), "server-queue": (2,), "retry-on": ("error+timeout",),
               "max-age": ("exp(3)",), "retry-resample": ("on",), "health-uses-worker": ("on",), "panic": ("50%",)}
    chosen = " ".join(f"{key}={rng.choice(values)}" for key, values in options.items() if rng.random() < 0.5)
    fault = rng.choice(("crash", "hang", "slow=3", "errors=40% after=100ms"))
    return [f"SET seed={rng.randrange(99)} {chosen}", "SERVERS 4", "SERVER 3 backup=on workers=2",
            f"AT 3 FAULT 0-{rng.randrange(3)} {fault} for=5", "AT 5 SHUTDOWN 1", "AT 6 SET discipline=lifo",
            "AT 4 TRAFFIC for=4 clients=5 think=exp(1) duration=exp(1)", "CONNECT a x for=3",
            "TRAFFIC for=12 rate=2 final-rate=9 duration=exp(1) objects=9"]


class AllTogether(Case):
    def test_counts_add_up_and_save_and_undo_agree(self):
        rng = random.Random(1)
        for _ in range(60):
            script = "\n".join(random_scenario(rng))
            with self.subTest(script):
                now, undone, late = (rows[0] for rows in self.ok(
                    script + "\nSAVE s.lb overwrite=on\nSTATS\nWAIT 1\nUNDO\nSTATS\nWAIT 10h\nSTATS",
                    "--format", "json", "--quiet").json())
                self.assertEqual(now, undone)
                self.assertEqual(now, self.stats("SET hedge=1 workers=9\nSOURCE s.lb"))
                self.assertEqual(late["succeeded"] + late["failed"], late["requests"])
                self.assertLessEqual(late["placed"] + late["rejected"], late["requests"])
                self.assertLessEqual(late["rejected"] + late["lost"], late["failed"])
                self.assertEqual((late["active"], late["in_queue"], late["stuck"]), (0, 0, 0))


class Next(Case):
    LECTURE = "SERVERS 2; SET workers=1 policy=round-robin; REQUEST 0 5; REQUEST 0 1; "

    def test_it_says_what_happened(self):
        self.assertEqual(self.log(self.LECTURE + "NEXT; REQUEST 2 1; next 2")[2:],
                         ["t=1s: request:1 ended on server 1", "0", "t=5s: request:0 ended on server 0",
                          "t=5s: request:2 got a worker on server 0", "t=6s: request:2 ended on server 0"])
        self.assertEqual(self.log("AT 3 DOWN 1; NEXT"), ["t=3s: DOWN 1, as scheduled"])

    def test_it_is_one_wait(self):
        self.assertEqual(self.log(self.LECTURE + "NEXT 9; LIST")[-1], "WAIT 5s")
        self.figures(self.LECTURE + "NEXT 9; UNDO", active=2)
        self.assertIn("nothing is due", self.ok("NEXT").err)

    def test_a_pipe_gets_nothing_more_from_wait(self):
        self.assertEqual(self.log(self.LECTURE + "WAIT 9"), ["0", "1"])

    def test_json_stays_json(self):
        self.assertEqual(len(self.ok("REQUEST 0 1\nNEXT", "--format", "json").json()), 1)


if __name__ == "__main__":
    unittest.main()
