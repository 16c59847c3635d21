"""LESSON and QUIZ without a terminal: the lessons' figures, copies, handouts and keys."""
import re
import unittest

from harness import TOP, Case, policies

LESSONS = sorted((TOP / "src/teach/lessons").iterdir())
RULES = ("restart", "failover", "dispatch", "jupyter")
ODD_SETTINGS = """RULES jupyter
SET policy=bounded-ring capacity=1 sticky=off duplicate-id=repeat shutdown=permanent
SET seed=99 choices=5 points=3 bound=3 workers=2 stale=7s reconnect=exp(5s) max-age=2s
KEYS 7
ASSIGN 2 [1] [1]
ECHO START
"""


class Lessons(Case):
    def test_the_list_has_each_title(self):
        self.assertEqual(len(LESSONS), 8)
        self.assertEqual(self.report("LESSON"),
                         [{"lesson": number, "title": path.read_text().splitlines()[0][2:]}
                          for number, path in enumerate(LESSONS, 1)])

    def test_each_holds_and_so_does_its_copy_whatever_the_settings(self):
        for number, path in enumerate(LESSONS, 1):
            with self.subTest(number):
                shown = self.ok(f"LESSON {number} to={number}.lb\nLESSON {number}\n").lines
                self.assertEqual((self.folder / f"{number}.lb").read_bytes(), path.read_bytes())
                copied = self.ok(f"{ODD_SETTINGS}SOURCE {number}.lb\n").lines
                self.assertEqual(copied[copied.index("START") + 1:],
                                 [line for line in shown if not re.match(r"\w+\*?> ", line)])

    def test_each_asks_and_every_answer_is_backed(self):
        for path in LESSONS:
            with self.subTest(path.name):
                parts = re.split(r"(?m)^ASK (?!pause)", path.read_text())[1:]
                self.assertGreaterEqual(len(parts), 5)
                for part in parts:
                    self.assertIn("\nEXPECT ", part)

    def test_what_each_suggests_trying_works(self):
        for number, path in enumerate(LESSONS, 1):
            prose = " ".join(re.findall(r"(?m)^ECHO (.*)", path.read_text()))
            for command in re.findall(r"COMPARE(?: \S+=\S*\w)+", prose):
                with self.subTest(command):
                    last = re.split(r"(?m)^(?=SERVERS)", path.read_text())[-1]
                    brief = re.sub(r"TRAFFIC \d{5,}", "TRAFFIC 500", last)
                    brief = re.sub(r"(?m)^(EXPECT|COMPARE) .*", "", brief)
                    self.assertGreater(len(self.report(f"{brief}\n{command}\n")), 1, number)

    def test_undo_brings_back_the_scenario_and_all_settings(self):
        self.write("loud.lb", "SET explain=on watch=on format=csv\nSERVERS 9\n")
        own = "RULES failover\nSERVERS 4 2\nSET stale=1s\nCONNECT a x\n"
        after = "ECHO START\nSET\nSTATUS\nCONNECT b y\n"
        expected = self.ok(own + after).out.partition("START")[2]
        for command in ("LESSON 3", "LESSON loud.lb", "QUIZ"):
            result = self.ok(f"{own}{command}\nUNDO\n{after}")
            self.assertEqual(result.out.partition("START")[2], expected)

    def test_no_note_gives_an_answer_away_or_says_that_work_is_discarded(self):
        self.assertEqual(self.ok("CONNECT mine doc\nLESSON 2\n").err, "")

    def test_json_stays_json(self):
        rows = self.ok("LESSON 1\nQUIZ\n", "--format", "json").json()
        self.assertIn({"id": "c1", "server": 0}, rows)

    def test_mistakes(self):
        self.fails("LESSON 9", "at most 8")
        self.fails("LESSON stop", "no lesson or quiz is under way")
        self.fails("LESSON missing.lb", "missing.lb")
        self.fails("LESSON to=copy.lb", "number")
        self.fails("LESSON 1 to=" + self.write("taken.lb", ""), "overwrite=on")
        self.fails("LESSON 1 to=copy.lb", "--safe", arguments=["--safe"])
        self.fails("ASK server", "id is missing")
        self.fails("ASK server " + "x" * 1025, "1024")
        self.fails("QUIZ questions=0", "questions")


class Quizzes(Case):
    def key(self, setup, options):
        return self.ok(f"{setup}\nQUIZ answers=on {options}\n").out

    @staticmethod
    def answers(key):
        return [" ".join(part.split()) for part in re.split(r"(?m)^ *\d+\. ", key)[1:]]

    def test_handout_and_key_agree_and_fit_the_page(self):
        setups = [f"RULES {rules}" for rules in RULES] + [ODD_SETTINGS.partition("KEYS")[0]]
        for number, setup in enumerate(setups):
            with self.subTest(setup):
                options = "seed=9223372036854775807 questions=25"
                self.ok(f"{setup}\nQUIZ {options} to={number}.txt\n")
                handout = (self.folder / f"{number}.txt").read_text()
                key = self.key(setup, options)
                commands = r"(?m)^[ \d.]{5}([A-Z]+[ ,]\S+(?: \S+)*)"
                self.assertEqual(re.findall(commands, handout), re.findall(commands, key))
                self.assertEqual(handout.count("________\n"), 25)
                self.assertLessEqual(max(map(len, (handout + key).splitlines())), 80)
                self.assertEqual(key, self.key(setup, options))
                self.assertNotEqual(self.answers(key),
                                    self.answers(self.key(setup, "seed=1 questions=25")))

    def test_the_key_is_what_the_shell_does_under_every_policy(self):
        for number, policy in enumerate(policies()):
            with self.subTest(policy):
                setup = f"RULES {RULES[number % 4]}\nSET policy={policy} seed=4 reconnect=exp(1)"
                key = self.key(setup, "questions=14")
                script = "\n".join(re.findall(r"(?m)^[ \d.]{5}([A-Z]+[ ,]\S+(?: \S+)*)", key))
                placed = re.findall(r"(?:  |to )(\d): ", key)
                for run in (script, f"{setup}\nQUIZ questions=14"):
                    log = self.ok(run, "--format", "json").json()
                    self.assertEqual([str(row["server"]) for row in log
                                      if row.get("server", -1) != -1], placed)

    def test_the_cases_that_teach_come_up_and_never_twice_running(self):
        connections = ("SHUTDOWN", "none: o", "none: all", "is pinned", "tied with")
        for rules in RULES:
            cases = ("freed just now", "none: all") if rules == "dispatch" else connections
            keys = self.ok("".join(f"QUIZ seed={seed} answers=on\n" for seed in range(6)),
                           "--rules", rules).out.split("Answers to")[1:]
            for seed, key in enumerate(keys):
                with self.subTest(rules=rules, seed=seed):
                    met = [next((case for case in cases if case in answer), None)
                           for answer in self.answers(key)]
                    self.assertEqual(set(met) - {None}, set(cases), key)
                    for one, other in zip(met, met[1:]):
                        self.assertTrue(one != other or one in (None, "tied with"), key)

    def test_after_assign_it_is_a_plain_dispatch_quiz(self):
        def log(setup):
            rows = self.ok(f"{setup}\nECHO START\nQUIZ seed=3\n", "--format", "json").json()
            return rows[rows.index({"echo": "START"}):]
        self.assertEqual(log("SET workers=1 max-age=1s\nASSIGN 1 [1] [1]"), log("RULES dispatch"))


if __name__ == "__main__":
    unittest.main()
