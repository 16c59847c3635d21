"""Lessons and quizzes, as a student takes them."""
import re
import unittest

from harness import LBSH, TOP
from terminal import CTRL_C, CTRL_D, UP, TerminalCase

PAUSES = ("answer> ", "Enter goes on> ")
SMALL = """RULES restart
SERVERS 2 1
ASK
CONNECT a x
ASK
CONNECT b x
ASK drop_rate +- 5%
ECHO the end
"""


def first_on_offer(screen):
    """The first choice, or the first row of the COMPARE to come."""
    rows = re.search(r"Next: COMPARE (.*) show=", screen)
    return re.sub(r",\S+", "", rows[1]) if rows else re.findall(r"\(([\w %]+?)(?:,| or)", screen)[-1]


class Lessons(TerminalCase):
    def test_every_lesson_fits_the_screen_even_with_no_right_answer(self):
        shell = self.shell()
        for number in range(1, len(list((TOP / "src/teach/lessons").iterdir())) + 1):
            screens = [shell.run(f"LESSON {number}")]
            while shell.prompt in PAUSES:
                if "q leaves" in screens[-1] and shell.prompt != "answer> ":
                    shell.send("\r")
                    shell.expect(r"\x1b\[\?1049h")
                    shell.send("q")
                    shell.expect(r"\x1b\[\?1049l")
                    screen = shell.settle()
                else:
                    screen = shell.run("99" if shell.prompt == "answer> " else "")
                if "no command and no answer" in screen:
                    screen = shell.run(first_on_offer(screens[-1]))
                screens.append(screen)
            self.assertRegex(screens[-1], r"Score: \d of \d+\.")
            for screen in screens:
                with self.subTest(lesson=number):
                    lines = screen.splitlines()
                    self.assertLess(len(lines), 24, "\n" + screen)
                    self.assertLessEqual(max(map(len, lines), default=0), 80, "\n" + screen)
                    self.assertNotRegex(screen, r"error:|warning|EXPECT|lesson \d+:\d+:\d+:")
        self.leave(shell)

    def start(self, lesson=SMALL, *arguments):
        shell = self.shell(*arguments)
        shell.run("LESSON " + self.write("small.lb", lesson))
        return shell

    def test_answers_are_judged_explained_and_counted(self):
        shell = self.start()
        self.assertIn("a 0\nRight.\n", shell.run("Server 0"))
        self.assertRegex(shell.run("1"), r"Not quite.\n(?s:.*)pinned")
        self.assertRegex(shell.run("48"), r"Right. drop_rate is 50%(?s:.*)Score: 2 of 3\.")
        self.assertEqual(shell.prompt, "restart> ")

    def test_ways_to_write_an_answer(self):
        for nowhere, share in (("none", "50%"), ("-1", "0.5"), ("Rejected", " 50 ")):
            shell = self.start()
            shell.run("0")
            shell.run(nowhere)
            self.assertIn("Score: 3 of 3", shell.run(share))

    def test_a_figure_may_come_with_its_unit_in_words(self):
        answers = {"mean_time": ("3 seconds", "3 s", "about 3 sec.", "3000 ms", "0.05 Minutes"),
                   "drop_rate": ("50 %", "50 per cent", "~50 percent"), "placed": ("1 request",)}
        asks = "".join(f"ASK {figure}\n" * len(ways) for figure, ways in answers.items())
        shell = self.start(f"SERVERS 1 1\nREQUEST 0 3\nREQUEST 1 1\n{asks}")
        for typed in ("3 thousand", "3 percent", "seconds"):
            self.assertIn("no answer", shell.run(typed))
        for typed in sum(answers.values(), ()):
            self.assertIn("Right", shell.run(typed), typed)

    def test_answers_are_taken_as_people_give_them(self):
        shares = ("5/6", "5 in 6", "about 5 out of 6")
        shell = self.start("SERVERS 10\nSET policy=modulo\nADD 2\n" + "ASK moved\n" * len(shares)
                           + "ASK choice round-robin|-1 answer=round-robin\nCONNECT a x\nCONNECT b y\n"
                           + "ASK best max_load\nCOMPARE policy=first,round-robin rank=max_load\n"
                           + "ASK best max_load\nCOMPARE policy=first,least-conn seed=1,2\n")
        for typed in ("5/0", "5 6"):
            self.assertIn("no answer", shell.run(typed))
        for typed in (*shares, "Round Robin", "round robin", "least connections, 2"):
            self.assertIn("Right", shell.run(typed), typed)

    def test_a_choice_is_an_answer_even_if_it_is_a_command_too(self):
        shell = self.start("ASK choice up|down|quit answer=down\n" * 3)
        self.assertIn("type up, down or quit,", shell.run("sideways"))
        self.assertIn("Not quite. The answer is: down.", shell.run("quit"))
        self.assertIn("Right.", shell.run("DOWN"))
        self.assertIn("Score: 1 of 3.", shell.run(""))

    def test_ways_to_name_a_row(self):
        ask = "ASK best placed\nCOMPARE servers=1..2 queue=0,5 queue-timeout=1s,10s runs=2\n"
        shell = self.start("SERVERS 1 1\nTRAFFIC 200 rate=9 duration=const(1)\n" + ask * 4)
        for typed in ("2", "3 5 10s", "2 5 10s 1"):
            self.assertIn("no answer; type a row's servers", shell.run(typed))
        self.assertNotIn("highest", shell.run("COMPARE servers=1,2"))
        self.assertIn("Not quite. The highest placed is", shell.run("1 0 1s"))
        for typed in ("2 5 10s", "10000ms,5,2", "queue-timeout=10 servers=2 queue=5"):
            screen = shell.run(typed)
            self.assertIn("Right.", screen)
        self.assertIn("Score: 3 of 4.", screen)

    def test_any_of_the_tied_rows_is_right(self):
        shell = self.start("CONNECT a x\nASK best rejected\nCOMPARE capacity=0,1,2\n")
        self.assertIn("Right. The lowest rejected is 0, with capacity=2 and in 1 more row.",
                      shell.run("2"))

    def test_what_cannot_be_judged_is_not_counted(self):
        shell = self.start("ASK p99\nASK Where?\nASK\nCONNECT a x\n"
                           "ASK best p99\nCOMPARE servers=1,2\nASK best lost\n")
        for typed, said in (("1", "has no value"), ("0", "no decision followed"), ("0", "Right"),
                            ("1", "no row has that figure"), ("1", "no COMPARE followed")):
            screen = shell.run(typed)
            self.assertIn(said, screen)
            self.assertNotIn("Not quite", screen)
        self.assertIn("Score: 1 of 1.", screen)

    def test_quit_leaves_only_the_lesson(self):
        for word in ("quit", "EXIT"):
            shell = self.start()
            shell.run("0")
            self.assertRegex(shell.run(word), r"only the lesson(?s:.*)Score: 1 of 1 so far")
            shell.send(word + "\r")
            self.assertEqual(shell.status(), 0)

    def test_what_is_no_answer_is_asked_again(self):
        shell = self.start()
        for typed, hint in (("0 1", "no answer"), ("1.5", "no answer"), ("STATUSS", "did you mean"),
                            ("LESSON 1", "under way"), ("QUIZ", "under way"), ("UNDO", "nothing")):
            self.assertIn(hint, shell.run(typed))
            self.assertEqual(shell.prompt, "answer> ")
        shell.press(CTRL_C)
        self.assertIn("Right", shell.run("0"))

    def test_what_is_tried_at_a_pause_is_taken_back(self):
        shell = self.start()
        self.assertEqual(shell.run("CONNECT a y"), "a 0\n")
        self.assertIn("a is on server 0", shell.run("WHY"))
        shell.run("RULES dispatch")
        shell.run("SERVERS 7")
        self.assertRegex(shell.run("0"), r"took back(?s:.*)a 0\nRight")
        self.assertIn("2 servers, 1 connection", shell.run("STATUS"))

    def test_answers_stay_out_of_the_history(self):
        shell = self.start()
        shell.run("ECHO mine")
        shell.run("0")
        self.assertEqual(shell.run(UP), "mine\n")

    def test_asking_after_one_connection(self):
        shell = self.start("RULES failover\nSERVERS 3\nCONNECT a w\nCONNECT b x\nCONNECT c y\n"
                           "CONNECT d z\nASK server d\nSHUTDOWN 0\n")
        self.assertIn("a 1\nd 2\nRight.", shell.run("2"))

    def test_undo_brings_back_the_students_own_however_it_ends(self):
        shell = self.shell()
        for line in ("RULES failover", "SERVERS 5 4", "SET policy=random seed=9 stale=3s",
                     "CONNECT mine doc", "SET format=csv explain=on watch=on"):
            shell.run(line)
        own = shell.run("SET") + shell.run("STATUS")
        self.write("small.lb", SMALL)
        self.write("broken.lb", "SERVERS 2\nSET explain=off\nASK\nCONNECT a x\noops\n")
        self.write("early.lb", "ASK\nCONNECT a x\n")
        for keys in (["LESSON small.lb\r", "\r", "SET watch=off format=json\r", "\r", "\r"],
                     ["LESSON 1\r", "1\r", "SERVERS 9\r", CTRL_D],
                     ["QUIZ\r", "CONNECT q r\r", "0\r", "lesson stop\r"],
                     ["LESSON broken.lb\r", "0\r"],
                     ["LESSON early.lb\r", "CONNECT q r\r", "0\r"]):
            with self.subTest(keys[0]):
                self.assertEqual("UNDO" in "".join(map(shell.press, keys)), keys[0] == "LESSON small.lb\r")
                self.assertNotIn(shell.prompt, PAUSES)
                self.assertIn("undid " + keys[0].strip(), shell.run("UNDO"))
                self.assertEqual(shell.run("SET") + shell.run("STATUS"), own)
        self.leave(shell)

    def test_how_to_answer_is_told_once_in_a_shell(self):
        shell = self.shell()
        self.assertIn("any command works", shell.run("LESSON 1"))
        shell.press(CTRL_D)
        self.assertNotIn("note:", shell.run("LESSON 2") + shell.press(CTRL_D))

    def test_leaving_early_scores_only_what_was_asked(self):
        shell = self.start()
        shell.run("0")
        self.assertIn("Score: 1 of 1 so far", shell.press(CTRL_D))
        self.assertEqual(shell.run("CONNECT c y"), "c 1\n")

    def test_a_sourced_part_belongs_to_its_lesson(self):
        self.write("part.lb", "ASK\nCONNECT a x\n")
        shell = self.start("SERVERS 2\nSOURCE part.lb\nASK\nCONNECT b y\n")
        self.assertNotIn("Score", shell.run("0"))
        self.assertIn("Score: 2 of 2", shell.run("1"))

    def test_a_copy_asks_as_a_plain_script_and_when_stepped(self):
        self.write("small.lb", SMALL)
        script = self.shell("small.lb")
        for answer in ("0", "none"):
            self.assertIn("Right", script.run(answer))
        script.send("50%\r")
        script.expect("Score: 3 of 3")
        self.assertEqual(script.status(), 0)
        stepped = self.shell("-i", "-c", "OPEN small.lb")
        stepped.run("STEP 3")
        stepped.run("CONNECT q r")
        self.assertNotIn("Score", stepped.run("0"))
        self.assertIn("a 0\nRight", stepped.run("STEP"))

    def test_nobody_is_asked_a_question_that_goes_into_a_file(self):
        with open(self.folder / "log", "wb") as log:
            shell = self.spawn([LBSH, "-c", "LESSON " + self.write("small.lb", SMALL)], stdout=log)
        self.assertEqual(shell.status(), 0)
        self.assertIn("the end", (self.folder / "log").read_text())


class Quizzes(TerminalCase):
    def test_the_key_gets_full_marks_under_every_rule_set(self):
        for rules in ("restart", "failover", "dispatch", "jupyter"):
            with self.subTest(rules):
                key = self.ok("QUIZ seed=5 questions=12 answers=on", "--rules", rules).out
                shell = self.shell("--rules", rules)
                screen = shell.run("QUIZ seed=5 questions=12")
                for answers in re.split(r"(?m)^ *\d+\. ", key)[1:]:
                    self.assertLess(screen.count("\n"), 24)
                    who = re.search(r"Where does (\w+) go", screen).group(1)
                    lead = "  " if who == "it" else f" {who} to "
                    screen = shell.run(re.search(lead + r"(\w+): ", answers).group(1))
                self.assertIn("Score: 12 of 12.", screen)

    def test_a_wrong_answer_is_explained_within_the_screen(self):
        shell = self.shell()
        shell.run("QUIZ seed=2")
        for _ in range(10):
            screen = shell.run("9")
            self.assertRegex(screen, r"Not quite.\n(?s:.*)server +load")
            self.assertLess(screen.count("\n"), 24, screen)
        self.assertIn("Score: 0 of 10.", screen)

    def test_the_questions_on_time_fit_the_screen(self):
        shell = self.shell()
        for seed, retries in ((5, 1), (1, 2), (2, 2), (3, 0)):
            shell.run("SERVERS 3")
            shell.run(f"SET workers=1 timeout=3s retries={retries} queue=2")
            shell.run("FAULT 1 hang")
            screen = shell.run(f"QUIZ seed={seed} questions=12")
            while shell.prompt in PAUSES:
                seen = " ".join(" ".join(screen.splitlines()[-23:]).split())
                if "The last is" in screen:
                    for command in re.findall(r"> ((?:FAULT|REQUEST) .*)", screen):
                        self.assertIn(command, seen)
                else:
                    self.assertLess(screen.count("\n"), 24, "\n" + screen)
                self.assertNotIn("warning", screen)
                screen = shell.run("")
            self.assertIn("Score: 0 of 12.", screen)


if __name__ == "__main__":
    unittest.main()
