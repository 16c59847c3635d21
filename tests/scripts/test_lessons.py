"""LESSON and QUIZ without a terminal: the lessons' figures, copies, handouts and keys."""
import csv
import json
import re
import unittest

from harness import TOP, Case, policies

LESSONS = sorted((TOP / "src/teach/lessons").iterdir(),
                 key=lambda path: int(path.name.partition("-")[0]))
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
        self.assertEqual(len(LESSONS), 15)
        self.assertEqual(self.report("LESSON"),
                         [{"lesson": number, "title": path.read_text().splitlines()[0][2:]}
                          for number, path in enumerate(LESSONS, 1)])

    def test_each_holds_and_so_does_its_copy_whatever_the_settings(self):
        for number, path in enumerate(LESSONS, 1):
            with self.subTest(number):
                shown = self.ok(f"LESSON {number} to={number}.lb\nLESSON {number}\n").lines
                self.assertEqual((self.folder / f"{number}.lb").read_bytes(), path.read_bytes())
                copied = self.ok(f"{ODD_SETTINGS}SOURCE {number}.lb\n").lines
                self.assertEqual([line for line in copied[copied.index("START") + 1:]
                                  if not line.startswith("findings: ")],
                                 [line for line in shown if not re.match(r"\w+\*?> ", line)])

    def test_a_line_can_be_kept_out_of_sight(self):
        self.write("own.lb", "SERVERS 1  # unseen\nCONNECT a x # seen\nCONNECT b y\n")
        self.assertEqual(self.ok("LESSON own.lb\n").lines,
                         ["restart> CONNECT a x # seen", "a 0", "restart> CONNECT b y", "b 0"])

    def test_nearly_all_have_a_picture(self):
        self.assertGreaterEqual(sum("\nPLOT " in path.read_text() for path in LESSONS), 14)

    def test_each_asks_and_every_answer_is_backed(self):
        for path in LESSONS:
            with self.subTest(path.name):
                parts = re.split(r"(?m)^ASK (?!pause)", path.read_text())[1:]
                self.assertGreaterEqual(len(parts), 5)
                for part in parts:
                    self.assertIn("\nEXPECT ", part)

    def test_each_begins_from_the_defaults_and_needs_no_file(self):
        for path in LESSONS:
            self.assertEqual(re.search(r"(?m)^(?!#|ECHO).*", path.read_text())[0],
                             "SET defaults  # unseen")
        self.assertEqual(self.ok("LESSON 13\n", "--safe").err, "")

    def test_no_line_wraps_at_80_columns(self):
        for path in LESSONS:
            for line in re.findall(r"(?m)^ECHO (.*)", path.read_text()):
                self.assertLess(len(line), 80, line)

    def test_zero_is_right_just_where_it_is_the_answer(self):
        for number, path in enumerate(LESSONS, 1):
            result = self.ok(f"LESSON {number}")
            self.assertEqual(result.findings(), [])
            asked = re.findall(r"(?m)^ASK (?!pause|choice|best|server )[a-z]\w*(?: \d)?(?: \+- ([\d.]+)(%?))?",
                               path.read_text())
            answers = re.findall(r"(?m)^(?:\w+|server \d's load) is ([\d.]+)(%|s|)\.$", result.out)
            self.assertEqual(len(asked), len(answers), path)
            for (tolerance, sign), (value, unit) in zip(asked, answers):
                if tolerance:
                    self.assertLess(float(tolerance), 100 if sign and unit == "s" else float(value), path)

    def test_a_load_is_named_as_its_server_s(self):
        self.assertIn("server 2's load is 1.", self.ok("RULES jupyter\nCONNECT,a,u,x\nCONNECT,b,u,y\nASK load 2").out)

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
        self.fails("LESSON 16", "at most 15")
        self.fails("LESSON stop", "no lesson or quiz is under way")
        self.fails("LESSON missing.lb", "missing.lb")
        self.fails("LESSON to=copy.lb", "number")
        self.fails("LESSON 1 to=" + self.write("taken.lb", ""), "overwrite=on")
        self.fails("LESSON 1 to=copy.lb", "--safe", arguments=["--safe"])
        self.fails("ASK server", "id is missing")
        self.fails("ASK server " + "x" * 1025, "1024")
        self.fails("QUIZ questions=0", "questions")


class Questions(Case):
    ROWS = "SERVERS 2 1\nTRAFFIC 200 rate=2 duration=exp(1)\n"

    def test_a_choice_lists_its_options_and_gives_the_answer(self):
        self.assertEqual(self.ok('ASK choice "a|b b|c" answer="B b" Which one?\n').out,
                         "Question: Which one? (a, b b or c)\nThe answer is: B b.\n\n")

    def test_quotes_may_enclose_any_of_the_choices(self):
        for choices, shown in (('a|b|"stays the same"', "a, b or stays the same"),
                               ("'c d'|a|\"it's e\"", "c d, a or it's e"),
                               ("'b c|it's'|a", "b c, it's or a"),
                               ("a|uniform(0, 1)|#2", "a, uniform(0, 1) or #2")):
            self.assertIn(f"What? ({shown})\n", self.ok(f"ASK choice {choices} answer=a What?\n").out)
        self.fails('ASK choice a|"b c answer=a What?', 'closing " is missing')

    def test_a_question_that_no_server_answers_is_told_the_other_forms(self):
        for words in ("Why is that?", "Why?", "How many are left?", "Is o1 pinned?"):
            self.assertIn("ASK pause", self.ok(f"ASK {words}\n").err)
            self.assertEqual(self.ok(f"ASK pause {words}\n").err, "")

    def test_a_faulty_choice_is_refused(self):
        for rest, cause in (("a|b Which?", "answer= must follow"), ("a|b answer=c", "not among"),
                            ("a||b answer=a", "empty"), ("a| b answer=a", "empty"),
                            ("a|b|A answer=a", "twice"), ("a|" + "b" * 1024, "1024")):
            self.fails("ASK choice " + rest, cause)

    def test_the_best_row_has_the_least_of_a_bad_thing_or_the_most_of_a_good_one(self):
        for figure, verdict in (("drop_rate", "lowest"), ("placed", "highest")):
            out = self.ok(f"{self.ROWS}ASK best {figure}\nWAIT 1\nCOMPARE servers=1,4,2\n").out
            self.assertIn("Next: COMPARE servers=1,4,2\n", out)
            self.assertRegex(out, rf"The {verdict} {figure} is \S+, with servers=4\.")

    def test_a_policy_given_in_lines_keeps_its_name_until_there_is_such_a_file(self):
        script = ("LUA function pick() return 2 end\nSET policy=p.lua\nSET policy=first\n"
                  "SET policy=p.lua\nCONNECT a x\n")
        self.assertEqual(self.ok(script).out, "a 2\n")
        self.write("p.lua", "function pick() return 1 end")
        self.assertEqual(self.ok(script).out, "a 1\n")

    def test_words_that_are_no_figures_stay_in_the_question(self):
        for words in ("choice of server?", "best guess: where?", "best", "Failed ones go where?",
                      "policy Which server?", "timeout", "speed 0 Where?"):
            result = self.ok(f"ASK {words}\nCONNECT a x\n")
            self.assertIn(f"Question: {words} (a server, or none)\n", result.out)
            self.assertEqual(result.err, "")

    def test_a_figure_is_asked_for(self):
        for rest in ("", "  ", " How many?", " +- 2 how many?", " ± 2", " +/- 2"):
            self.assertIn("failed is 0.", self.ok(f"ASK failed{rest}\n").out)

    def test_a_figure_before_a_lower_case_word_warns_of_a_lost_word(self):
        self.assertIn("begin the question with a capital", self.ok("ASK failed ones go where?\n").err)
        result = self.ok("ASK servers with a long queue?\n")
        self.assertIn("Question: with a long queue?\nservers is 3.", result.out)
        self.assertRegex(result.err, "warning: servers is taken as the figure")
        for line in ("servers How many?", "servers +- 1 how many?", "servers 3 of 10.", "servers"):
            result = self.ok(f"ASK {line}\n")
            self.assertEqual((result.lines[1], result.err), ("servers is 3.", ""))
        self.assertIn("placed is 0.", self.ok("ASK placed 2 of 3. How many?\n").out)


class Marking(Case):
    POOL = """SERVERS 4
SET workers=2 timeout=1500ms retry-on=error+timeout retry-budget=10% seed=9007199254740993
SERVER 2 speed=1000 name=big-one weight=3 capacity=5 workers=7
SERVER 3 backup=on
REQUEST 0 1
WAIT 2
FAULT 1 hang
DRAIN 3
"""
    HOLD = """busy 0 = 25%; busy 1<1%; busy < 20%; placed 0 = 1; placed 1-3 = 0; placed = 1
        tries 0 = 1; failed 0 = 0; peak_load 0 = 1; load 0-3 = 0; waiting 0 = 0; speed 0-1 = 1
        speed big-one > 999; weight 2 = 3; capacity 2 = 5; capacity 0 = unlimited; capacity 0 > 9
        workers 2 = 7; workers 0 = 2; workers = 2; backup 3 = ON; name 2 = big-one; name 0 != big
        state 3 = draining; state 0-2 = up; fault 1 = hang; fault 0 = off; policy = least-conn
        policy != mine.lua; timeout = 1.5; timeout<=2s; timeout > 0; timeout != off; hedge = off
        timeout = 1s +- 50%; retry-on = timeout+error; retry-budget = 0.1; retry-budget < 20%
        retries = off; capacity = unlimited; sticky=on; bound >= 1.25; seed = 9007199254740993"""
    MISS = {"speed 0-3 = 1": "1000 on server 2", "busy 0 < 20%": "25%", "timeout = off": "1.5s",
            "hedge < 1s": "off", "hedge > 1s": "off", "capacity <= 100": "unlimited",
            "workers 2 = unlimited": "7", "policy = random": "least-conn", "backup 0 = on": "off",
            "seed = 9007199254740992": "9007199254740993", "name 2 = big": "big-one"}

    def test_claims_about_settings_and_servers(self):
        claims = [claim.strip() for claim in re.split(r"[;\n]", self.HOLD)]
        script = "".join(f"EXPECT {claim}\n" for claim in claims + list(self.MISS))
        result = self.lbsh(stdin=self.POOL + script)
        self.assertEqual(result.status, 1, result.err)
        self.assertEqual(re.findall(r"expected (.*), but it is (.*)", result.err),
                         list(self.MISS.items()))

    def test_json_has_numbers_where_there_are_any(self):
        script = "EXPECT timeout < 2\nEXPECT hedge = off\nEXPECT capacity 0 > 1\n"
        rows = self.ok(self.POOL + script, "--format", "json").json()[-3:]
        self.assertEqual([(row["expected"], row["actual"]) for row in rows],
                         [(2, 1.5), ("off", "off"), (1, "unlimited")])

    def test_mistakes(self):
        for claim, cause in (("speed = 1", "server is missing"), ("speed 7 = 1", "no server 7"),
                             ("speed 2-1 = 1", "backwards"), ("p99 0 < 1", "whole pool"),
                             ("policy < random", "only by ="), ("policy = randum", "random"),
                             ("timeout < off", "only by ="), ("hedge = off +- 1", "no tolerance"),
                             ("state 0 = gone", "down"), ("timeot = 1", "did you mean timeout"),
                             ("busy 80%", "expected one of")):
            self.fails("EXPECT " + claim, cause)


class Quizzes(Case):
    def key(self, setup, options):
        return self.ok(f"{setup}\nQUIZ answers=on {options}\n").out

    @staticmethod
    def answers(key):
        return [" ".join(part.split()) for part in re.split(r"(?m)^ *\d+\. ", key)[1:]]

    def play(self, lines):
        """The servers in the log of (command, is_asked) pairs: of all, and of the questions."""
        script = "".join(f"ECHO {'asked' if asked else 'given'}\n{line}\n" for line, asked in lines)
        placed, marker = [], None
        for row in self.ok(script, "--format", "json").json():
            marker = row.get("echo", marker)
            if row.get("server", -1) != -1:
                placed.append((str(row["server"]), marker))
        return [server for server, _ in placed], [server for server, mark in placed if mark == "asked"]

    def test_handout_and_key_agree_and_fit_the_page(self):
        setups = [f"RULES {rules}" for rules in RULES] + [ODD_SETTINGS.partition("KEYS")[0]]
        for number, setup in enumerate(setups):
            with self.subTest(setup):
                options = "seed=9223372036854775807 questions=25"
                self.ok(f"{setup}\nQUIZ {options} to={number}.txt\n")
                handout = (self.folder / f"{number}.txt").read_text()
                key = self.key(setup, options)
                commands = r"(?m)^[ \d.]{5}([A-Z]+[ ,]\S+(?: \S+)*)"
                self.assertEqual(re.findall(commands, handout),
                                 [line for line in re.findall(commands, key) if line != "SET seed=99"])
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
                every, asked = self.play((line, "." in number) for number, line in re.findall(
                    r"(?m)^([ \d.]{5})([A-Z]+[ ,]\S+(?: \S+)*)", key))
                self.assertEqual(asked, re.findall(r"(?:  |to )(\d): ", key))
                log = self.ok(f"{setup}\nQUIZ questions=14", "--format", "json").json()
                self.assertEqual([str(row["server"]) for row in log if row.get("server", -1) != -1], every)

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

    def test_as_a_table_the_key_has_a_row_for_each_question_and_is_what_the_shell_does(self):
        for rules in RULES:
            quiz = f"RULES {rules}\nQUIZ seed=3 questions=12 overwrite=on"
            self.ok(f"{quiz} answers=on to=key.csv\n{quiz} answers=on to=key.json\n"
                    f"{quiz} to=handout.json\n")
            key, handout = (json.loads((self.folder / name).read_text())
                            for name in ("key.json", "handout.json"))
            self.assertEqual([row["question"] for row in key], list(range(1, 13)))
            lines = (self.folder / "key.csv").read_text().splitlines()
            self.assertEqual(list(csv.DictReader(lines)),
                             [{name: str(cell) for name, cell in row.items()} for row in key])
            self.assertEqual(handout, [dict(list(row.items())[:3]) for row in key])
            _, asked = self.play((row[part].replace("; ", "\n"), part == "command")
                                 for row in key for part in ("before", "command"))
            self.assertEqual(asked, re.findall(r"\b\d\b", " ".join(row["answer"] for row in key)))
            paper = self.answers(self.key(f"RULES {rules}", "seed=3 questions=12"))
            for row, answer in zip(key, paper):
                self.assertIn(f"{row['command']} {row['answer'].split(';')[0]}: ", answer)
                self.assertIn(row["reason"].split(";")[0], answer)

    def test_it_warns_of_what_nobody_can_work_out(self):
        for setup, cause in (("SET policy=ring", "hashes"), ("SET policy=maglev", "hashes"),
                             ("SET policy=random", "random draws"),
                             ("SET policy=two-choices", "random draws")):
            self.assertRegex(self.ok(f"{setup}\nQUIZ questions=1\n").err, f"warning: .*{cause}")
            self.assertNotIn("warning", self.ok(f"{setup}\nSET defaults\nQUIZ questions=1\n").err)
        self.assertEqual(self.ok("SET policy=round-robin\nQUIZ questions=1\n").err, "")

    def test_it_names_the_settings_that_it_leaves_out(self):
        for form in ("", "answers=on", "to=quiz.csv"):
            self.assertEqual(self.ok(f"SET workers=2 ties=random sticky=off\nQUIZ {form}\n").err,
                             "note: the quiz leaves out ties=random\n")

    def test_it_asks_about_the_policy_in_lua_that_is_set(self):
        last = ("-- the last with room\r\n\nfunction pick(self, pool)\n  local last\n"
                "  for s in pool:open() do last = s end\n  return last\nend")
        self.write("course/last.lua", last)
        self.write("course/quiz.lb", "SET policy=last.lua\nQUIZ questions=1\n")
        quiz = ("-c", "QUIZ questions=1")
        for arguments in (("course/quiz.lb",), ("--safe", "-c", "SET policy=course/last.lua", *quiz),
                          ("course/last.lua", "-c", "STARTER lua to=course/last.lua overwrite=on",
                           *quiz)):
            with self.subTest(arguments):
                result = self.ok("", *arguments)
                self.assertRegex(result.err, "warning: the answers are those of .*last.lua")
                self.assertEqual(re.search(r"(?m)^c\d+ (\d)$", result.out)[1], "2")

    def test_a_policy_that_fails_in_it_is_not_blamed_on_the_scenario(self):
        self.write("bad.lua", 'function pick() error("boom") end')
        self.fails("SET policy=bad.lua\nQUIZ\n", "bad.lua:1: boom", "in making up the quiz")

    def test_after_assign_it_is_a_plain_dispatch_quiz(self):
        def log(setup):
            rows = self.ok(f"{setup}\nECHO START\nQUIZ seed=3\n", "--format", "json").json()
            return rows[rows.index({"echo": "START"}):]
        self.assertEqual(log("SET workers=1 max-age=1s\nASSIGN 1 [1] [1]"), log("RULES dispatch"))


if __name__ == "__main__":
    unittest.main()
