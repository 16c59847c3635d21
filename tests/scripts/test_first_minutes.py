"""What a newcomer types first, and what comes of it."""
import json
import re
import unittest

from harness import TOP, Case


class Words(Case):
    def test_help_knows_the_field_s_words(self):
        for words, own in (("circuit breaker", "eject="), ("Virtual Nodes", "points="), ("consistent hashing", "ring:"),
                           ("thundering herd", "reconnect="), ("token bucket", "rate-limit="),
                           ('"load shedding"', "queue="), ("weighted", "weight="), ("maxconn", "SET capacity="),
                           ("redispatch", "redispatch="), ("slow start", "slow-start="), ("two choices", "two-choices:"),
                           ("least connections # why", "least-conn:"), ("key", "COMPARE key="), ("figure", "p99"),
                           ("homework", "QUIZ"), ("tutorial", "LESSON"), ("grading", "CHECK"),
                           *((rules, f"RULES {rules}") for rules in ("restart", "failover", "dispatch", "jupyter"))):
            self.assertIn(own, self.ok(f"HELP {words}").out, words)
        self.fails("HELP no such thing", "no help on 'no such thing'")

    def test_a_policy_s_usual_name_gets_ours(self):
        for typed, own in (("least-connections", "least-conn"), ("weighted_round_robin", "nginx-round-robin"),
                           ("ip-hash", "nginx-ip-hash"), ("ConsistentHash", "ring")):
            self.fails(f"SET policy={typed}", f"did you mean {own}?")

    def test_no_error_lists_many_choices(self):
        self.write("a.log", "nothing of use\n")
        for line in ("SET policy=zzzz", "COMPARE zzzz=1", "COMPARE traffic.zzzzzz=1", "SIZE zzzz=1",
                     "REPLAY a.log as=zzzz", "REPLAY a.log", "AT 1 STATS", "TRAFFIC 1 duration=zz(1)"):
            self.assertLess(self.fails(line, "HELP").err.count(", "), 6, line)

    def test_an_unknown_figure_gets_the_usual_ones(self):
        for line in ("COMPARE seed=1,2 rank=latency", "COMPARE seed=1,2 show=pay.latency", "SIZE latency=1",
                     "MAX rate latency=1", "PLOT latency over=time"):
            self.fails("TRAFFIC 9 rate=1 duration=1\n" + line, "'latency'; try p99, mean_time, fail_rate")

    def test_traffic_s_advice_works_and_keeps_what_was_typed(self):
        self.write("day.csv", "time,rate\n0,5\n10,5\n")
        for typed, advised in (("", "1000 rate=10 duration=exp(200ms)"), ("100 20 1s", "100 rate=20 duration=1s"),
                               ("50/s", "1000 rate=50/s duration=exp(200ms)"),
                               ("count=7 rat=20 duration=exp", "7 rate=20 duration=exp(200ms)"),
                               ("10 for=1m rate=3", "10 rate=3 duration=exp(200ms)"),
                               ("for=5s clients=5", "for=5s clients=5 think=1s duration=exp(200ms)"),
                               ("9 rates=day.csv", "rates=day.csv duration=exp(200ms)"),
                               ("rates=day.csv rate=3 for=5s 1s", "for=5s rates=day.csv duration=1s"),
                               ("9 skew=1 objects=5", "9 rate=10 duration=exp(200ms) objects=5 skew=1")):
            for before in ("", "AT 5 "):
                line = self.fails(f"{before}TRAFFIC {typed}").err.split("; try ")[1]
                self.assertEqual(line, f"{before}TRAFFIC {advised}\n")
                self.ok(line)

    def test_a_statement_and_an_unquoted_program_get_a_pointer(self):
        self.fails("You are given a set of servers and a list of requests.", "HELP problems")
        self.fails("7. Send each request to the first free server", "expected a number", "HELP problems")
        self.assertIn("HELP problems", self.ok("## Problem " + "Each request goes to one server. " * 40).err)
        self.assertEqual(self.ok("## Each of these requests goes to one server.").err, "")
        self.fails("ECHP and then a few more plain words", "did you mean ECHO")
        self.fails("", '--check "python3 mine.py"', arguments=("--check", "python3", "mine.py"))


class Screens(Case):
    FAULT = ("SERVERS 4\nSET workers=2 timeout=1s retries=1\nAT 10 FAULT 1 hang for=10s\n"
             "TRAFFIC for=1m rate=20 duration=exp(200ms)\n")

    def test_stats_has_a_dozen_figures_and_all_the_rest(self):
        *few, pointer = self.ok(self.FAULT + "STATS").lines
        names, every = ({line.split()[0] for line in lines} for lines in (few, self.ok(self.FAULT + "STATS all").lines))
        self.assertEqual(len(few), 13)
        self.assertIn("STATS all", pointer)
        self.assertLessEqual({"requests", "mean_time", "p99", "fail_rate", "recovery"}, names)
        self.assertLess(names | {"p90", "peak_load"}, every)
        self.assertEqual(self.report(self.FAULT + "STATS all"), self.report(self.FAULT + "STATS"))

    def test_the_tour_leaves_room_for_its_rejection_and_the_prompt(self):
        tour = self.ok("", TOP / "man/examples/tour.lb")
        self.assertEqual(tour.err, "")
        self.assertLessEqual(len(tour.lines), 22)


class Quizzes(Case):
    def key(self, setup, seed):
        self.ok(f"{setup}\nQUIZ seed={seed} questions=12 answers=on to=key.json overwrite=on")
        return json.loads((self.folder / "key.json").read_text())

    def test_they_open_in_many_ways(self):
        self.assertGreaterEqual(len({self.key("", seed)[0]["answer"] for seed in range(12)}), 3)

    def test_with_time_or_faults_the_key_is_what_the_timeline_shows(self):
        fates = set()
        for setup in ("SET workers=2", "FAULT 0 crash", "SET timeout=1s retries=1 discipline=lifo\nFAULT 0 hang",
                      "RULES jupyter\nSET queue=9 queue-timeout=2s"):
            rows = self.key(setup, 5)
            self.assertEqual(["#" in row["command"] for row in rows], [False] * 6 + [True] * 6)
            script = ""
            for row in rows:
                script += f"{row['before']}; {row['command']}\n".replace("; ", "\n")
                if "#" not in row["command"]:
                    continue
                asked = f"request:{script.split('SERVERS')[-1].count('REQUEST') - 1}"
                tries = [bar for bar in self.report(script + "PLOT timeline") if bar["request"] == asked]
                last = max(tries, key=lambda bar: (bar["try"], bar["end"]))
                if "when" in row["command"]:
                    self.assertAlmostEqual(float(row["answer"]), last["abandoned"] or last["end"], msg=row)
                else:
                    fates.add((row["answer"], last["outcome"]))
        self.assertEqual(fates, {("success", None), ("time-out", "timed out"), ("failure", "refused"),
                                 ("rejection", "rejected")})

    def test_a_timed_quiz_runs_and_fits_the_page(self):
        setup = "SET timeout=1s retries=2\nFAULT 0 hang\nQUIZ seed=1"
        self.assertEqual(len(re.findall("Question: ", self.ok(setup).out)), 10)
        self.assertLessEqual(max(map(len, self.ok(setup + " answers=on").lines)), 80)


if __name__ == "__main__":
    unittest.main()
