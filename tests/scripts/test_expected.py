"""The output that is pasted with a problem is compared, and a problem can be explored."""
import json
import unittest

from harness import Case

PROBLEM = ("3\n2 1 2\n6\nCONNECT c1 o1\nCONNECT c2 o2\nCONNECT c3 o1\nDISCONNECT c1\n"
           "CONNECT c4 o1\nCONNECT c5 o3\n")
LOG = ["c1 0", "c2 1", "c3 0", "c4 0", "c5 2"]
SHUTDOWN = "2\n1 2\n4\nCONNECT a doc\nCONNECT b doc\nCONNECT c map\nSHUTDOWN {}\n"
CALL = "assignRequests(2, [4, 1, 1, 1], [1, 2, 5, 1])"
ROUTE = 'route_requests(2, 5, ["CONNECT,k1,ann,x", "CONNECT,k2,bo,y"])'


def spellings(log):
    lines = "\n".join(log)
    return [f"{PROBLEM}Output\n{lines}\n", f"{PROBLEM}\nExpected output:\n\n```\n{lines}\n```\n",
            f"{PROBLEM}Output: {json.dumps(log)}\n", f"{PROBLEM}expected = {json.dumps(log, indent=2)}\n",
            f"{PROBLEM}Output\n" + "\n\n".join(log) + "\n",
            f"{PROBLEM}Output\n{lines}\nNumber 3 has to join the first on server 0\n",
            f"{PROBLEM}Output\n{lines}\n\nExplanation\nc3 0\n",
            f"Input {' '.join(PROBLEM.split())} Output {' '.join(log)} Explanation: see step 3",
            f"{PROBLEM}Output\n{lines}\n".replace("\n", "\r\n")]


class Expected(Case):
    def agrees(self, script, *arguments):
        result = self.ok(script, *arguments)
        self.assertIn("the output is as expected", result.err)

    def differs(self, script, *says):
        result = self.lbsh(stdin=script)
        self.assertEqual(result.status, 1, result.err)
        for words in says:
            self.assertIn(words, result.err)
        return result

    def test_in_any_spelling(self):
        wrong = LOG[:2] + ["c3 2"] + LOG[3:]
        for right, other in zip(spellings(LOG), spellings(wrong)):
            with self.subTest(right):
                self.agrees(right)
                self.assertEqual(self.differs(other, "line 3 is 'c3 0', where 'c3 2'").lines, LOG)

    def test_without_a_label(self):
        for write in ("\n".join, "\n\n".join, " ".join, json.dumps):
            for gap, after in (("", ""), ("\n", "\nWHY c3\n")):
                with self.subTest(gap + write(LOG) + after):
                    self.agrees(PROBLEM + gap + write(LOG) + after)
                    self.differs(PROBLEM + gap + write(LOG[:2] + ["c3 2"] + LOG[3:]) + after,
                                 "took this for the expected output", "line 3 is 'c3 0', where 'c3 2'")
        self.differs(PROBLEM + "c1 0\nc2 0\n", "stdin:11:1: the output is not")
        self.agrees(CALL + "\n[1, 1, 2, -1]\n")
        self.agrees(ROUTE + "\nk1,ann,1\nk2,bo,2\n")
        self.agrees("1\n50\n50\n" + "".join(f"CONNECT c{i} o\n" for i in range(50))
                    + "".join(f"c{i} 0\n" for i in range(50)))

    def test_what_is_no_output_without_a_label(self):
        for script in ("c1 0\n", PROBLEM + "SERVRS 3\n", PROBLEM + "FROB web 3\n", PROBLEM + "Part 2\n",
                       PROBLEM + "\n".join(LOG) + "\n\nSTATSU\n", PROBLEM + "\n".join(LOG) + "\nfrob\n"):
            with self.subTest(script):
                self.fails(script, "unknown command")
        self.assertIn("skipped the title", self.ok(PROBLEM + "Round 2\n" + PROBLEM).err)
        self.assertEqual(self.ok(PROBLEM + '["SHUTDOWN 1"]\n').lines, LOG + ["c2 1"])

    def test_the_place_is_that_of_the_difference(self):
        self.differs(PROBLEM + "Output\nc1 0\nc2 0\n", "stdin:12:1: ", "No other rule set")

    def test_too_few_lines_and_too_many(self):
        self.differs(spellings(LOG[:4])[0], "line 5 is 'c5 2', where no more")
        self.differs(spellings(LOG + ["c6 1"])[0], "line 6 is missing, where 'c6 1'")
        self.differs(PROBLEM + "Output: []\n", "line 1 is 'c1 0', where no more")

    def test_calls(self):
        for call, right, wrong in ((CALL, "[1, 1, 2, \u22121]", "[1, 2, -1, 1]"),
                                   (ROUTE, '["k1,ann,1", "k2,bo,2"]', '["k1,ann,1", "k2,bo,1"]')):
            for form in ("{0} == {1}", "{0}\nOutput: {1}", "{0} -> {1}\n{0}",
                         "expected = {1}\nassert {0} == expected"):
                with self.subTest(form.format(call, right)):
                    self.agrees(form.format(call, right))
                    self.differs(form.format(call, wrong), "not as expected")

    def test_the_advice_works(self):
        cases = [(SHUTDOWN.format(0) + "Output\na 0\nc 1\na 1\n", "RULES failover"),
                 (SHUTDOWN.format(1) + "Output\na 1\nc 2\na 1\n", "RULES restart first-server=1"),
                 ("SET sticky=off\n" + spellings(LOG)[0], "RULES restart"),
                 (CALL + " == [0, 0, 1, -1]", "RULES dispatch first-server=0")]
        for script, advice in cases:
            with self.subTest(advice):
                self.assertTrue(self.differs(script).err.endswith(f"follows {advice}\n"))
                self.agrees(advice + "\n" + script.replace("SET sticky=off\n", ""))

    def test_each_of_several_problems_has_its_own(self):
        result = self.differs(spellings(LOG[:4])[0] + "\nExample 2\n" + spellings(LOG)[0])
        self.assertEqual((result.err.count("not as expected"), result.err.count("is as expected")), (1, 1))

    def test_whatever_is_printed(self):
        self.agrees(spellings(LOG)[0], "--quiet")
        self.agrees(spellings(LOG)[0], "--format", "json")

    def test_prose_alone_is_not_compared(self):
        self.assertIn("holds no results", self.ok(PROBLEM + "Output\n(to be filled in)\n").err)


class Recorded(Case):
    def large(self, count):
        return f"1\n{count}\n{count}\n" + "".join(f"CONNECT c{i} o\n" for i in range(count))

    def test_a_short_problem_can_be_explained_and_saved(self):
        self.write("problem.txt", PROBLEM + "WHY c3\nSAVE from-file.lb\nCONNECT c6 o6\n")
        self.assertIn("o1", self.lbsh("problem.txt").out)
        self.ok(PROBLEM + "WHY c3\nSAVE from-pipe.lb\n")
        for name in ("from-file.lb", "from-pipe.lb"):
            self.assertEqual(self.lbsh(name).lines, LOG)

    def test_so_can_a_large_one_if_a_command_ends_its_file(self):
        self.write("problem.txt", self.large(50000) + "WHY c7\n")
        self.assertEqual(self.lbsh("--quiet", "problem.txt").status, 0)
        self.write("problem.txt", self.large(50000) + "WHY c7\nCONNECT x y\n")
        self.assertIn("not recorded", self.lbsh("--quiet", "problem.txt").err)


if __name__ == "__main__":
    unittest.main()
