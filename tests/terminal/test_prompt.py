"""The prompt: how it looks, and keys, signals, pastes and questions."""
import os
import re
import shlex
import signal
import termios
import time
import unittest

from harness import LBSH
from terminal import COLOUR, CTRL_C, CTRL_D, CTRL_R, CTRL_Z, TerminalCase

ENDLESS = "TRAFFIC 4000000000 rate=1000 duration=exp(1)"


class Looks(TerminalCase):
    def test_the_greeting_has_two_lines_and_its_suggestion_works(self):
        shell = self.shell()
        self.assertEqual(len(shell.greeting.splitlines()), 2)
        self.assertLess(max(map(len, shell.greeting.splitlines())), 80)
        self.assertEqual(shell.run(re.search(r"CONNECT \w+ \w+", shell.greeting).group()), "c1 0\n")
        self.leave(shell)

    def test_the_prompt_names_the_rules_and_marks_a_change(self):
        shell = self.shell()
        prompts = [shell.prompt]
        for line in ("RULES failover", "SET policy=first", "ASSIGN 1 [1] [1]"):
            shell.run(line)
            prompts.append(shell.prompt)
        self.assertEqual(prompts, ["restart> ", "failover> ", "failover*> ", "dispatch> "])

    def look_around(self, **env):
        shell = self.shell(**env)
        for line in ("SERVERS 2 1", "CONNECT a x", "CONNECT b x", "STATUS", "WHY", "oops"):
            shell.run(line)
        self.leave(shell)
        return shell.raw

    def test_colour_only_where_it_is_wanted(self):
        self.assertRegex(self.look_around(), COLOUR)
        self.assertNotRegex(self.look_around(NO_COLOR="1"), COLOUR)
        self.assertNotIn("\x1b", self.look_around(TERM="dumb"))

    def test_bars_are_ascii_outside_utf8(self):
        self.assertIn("█", self.look_around())
        raw = self.look_around(LC_ALL="C")
        self.assertIn("####", raw)
        self.assertTrue(raw.isascii())

    def test_refusals_are_explained_in_a_line(self):
        shell = self.shell("-i", "-c", "SERVERS 2 1", "-c", "CONNECT c1 o1")
        self.assertEqual(shell.run("CONNECT c2 o1"),
                         "rejected: o1 is pinned to server 0, which is full (1 of 1)\n")
        shell.run("REQUEST 0 5")
        self.assertRegex(shell.run("REQUEST 1 5"), r"\A-1\ndropped: all 2 servers are full.*\n\Z")

    def test_time_is_seen_to_pass(self):
        shell = self.shell("-i", "-c", "SERVERS 1", "-c", "SET workers=1", "-c", "REQUEST 0 5")
        self.assertEqual(shell.run("REQUEST 0 1"), "0  request:1 goes to server 0, where it has to wait\n")
        self.assertEqual(shell.run("REQUEST 5 9").splitlines()[:2],
                         ["t=5s: request:0 ended on server 0", "t=5s: request:1 got a worker on server 0"])
        shell.run("TRAFFIC 99 gap=0 duration=1")
        told = shell.run("WAIT 1h").splitlines()
        self.assertEqual((len(told), told[-1]), (6, "and 196 more up to t=3605s"))

    def test_one_that_waits_or_fails_gets_a_line(self):
        shell = self.shell("-i", "-c", "SERVERS 1 1", "-c", "SET queue=1", "-c", "CONNECT a x")
        self.assertRegex(shell.run("CONNECT b y"), r"\Awaiting: b is number 1 in the queue: .*full\n\Z")
        self.assertRegex(shell.run("FAULT 0 crash"), r"\Afailed: at 0s, a got an error.*\nb 0\nfailed: .*b was refused")

    def test_only_the_first_shutdown_notes_that_the_rules_differ(self):
        shell = self.shell()
        self.assertIn("RULES", shell.run("SHUTDOWN 0"))
        self.assertEqual(shell.run("SHUTDOWN 0"), "")

    def test_an_error_ends_nothing(self):
        shell = self.shell()
        self.assertIn("did you mean CONNECT", shell.run("CONECT c1 o1"))
        self.assertEqual(shell.run("CONNECT c1 o1"), "c1 0\n")
        self.leave(shell)

    def test_redirected_output_holds_only_the_log(self):
        with open(self.folder / "log", "wb") as log:
            shell = self.spawn([LBSH], stdout=log)
        shell.settle()
        shell.run("CONNECT c1 o1")
        self.leave(shell)
        self.assertEqual((self.folder / "log").read_bytes(), b"c1 0\n")

    def test_a_resize_keeps_the_line_and_reports_follow_it(self):
        shell = self.shell()
        shell.type("ECHO one two three four ")
        shell.resize(24, 30)
        shell.send("five six seven eight\r")
        shell.expect(r"\x1b\[\?2004l")
        self.assertEqual(shell.settle(), "one two three four five six\nseven eight\n")


class Keys(TerminalCase):
    def test_ctrl_c_drops_the_line_and_shows_at_its_end(self):
        shell = self.shell()
        shell.type("CONNECT c1 o1")
        self.assertEqual(shell.press(CTRL_C), "^C\n")
        self.assertEqual(shell.run("CONNECT c2 o2"), "c2 0\n")
        self.leave(shell)

    def test_ctrl_r_finds_a_line_and_ctrl_c_ends_the_search(self):
        shell = self.shell()
        shell.run("ECHO needle")
        shell.run("ECHO hay")
        shell.send(CTRL_R + "nee")
        shell.expect("dle")
        shell.press(CTRL_C)
        self.assertEqual(shell.run("ECHO free"), "free\n")
        self.assertEqual(shell.run(CTRL_R + "nee"), "needle\n")

    def test_ctrl_c_is_heard_while_keys_are_being_read(self):
        """It empties the terminal's input, perhaps just as a key has been found ready."""
        shell = self.shell()
        for _ in range(30):
            shell.send("x" * 2000)
            time.sleep(0.001)
            shell.press(CTRL_C)
        self.assertEqual(shell.run("ECHO free"), "free\n")

    def test_ctrl_c_stops_long_work_with_the_state_as_before(self):
        shell = self.shell("-i", "-c", "CONNECT c1 o1")
        before = shell.run("STATUS") + shell.run("STATS")
        shell.send(ENDLESS + "\r")
        shell.expect(r"working: +\d+%")
        self.assertIn("interrupted", shell.press(CTRL_C))
        self.assertEqual(shell.run("STATUS") + shell.run("STATS"), before)
        self.leave(shell)

    def test_ctrl_c_stops_a_script_after_a_whole_line(self):
        self.write("long.lb", f"CONNECT c1 o1\n{ENDLESS}\nCONNECT c2 o2\n")
        shell = self.shell()
        shell.send("SOURCE long.lb\r")
        shell.expect("working")
        self.assertIn("long.lb:2", shell.press(CTRL_C))
        self.assertEqual(shell.run("EXPECT requests = 1"), "ok\n")

    def test_ctrl_c_stops_a_script_that_waits_for_the_terminal(self):
        self.write("many.lb", "".join(f"CONNECT c{n} o{n}\n" for n in range(100000)))
        shell = self.shell()
        shell.send("SOURCE many.lb\r")
        shell.expect("c100 1")
        line = int(re.search(r"many.lb:(\d+):\d+: interrupted", shell.press(CTRL_C)).group(1))
        self.assertEqual(shell.run(f"EXPECT requests = {line}"), "ok\n")
        self.leave(shell)

    def test_ctrl_c_without_a_prompt_gives_130(self):
        shell = self.spawn([LBSH, "-c", ENDLESS])
        shell.expect("working")
        shell.send(CTRL_C)
        self.assertEqual(shell.status(), 130)

    def test_every_way_out_gives_the_terminal_back(self):
        for keys, status in ((CTRL_D, 0), ("quit\r", 0), ("EXIT\r", 0), (None, -signal.SIGTERM)):
            with self.subTest(keys):
                shell = self.shell()
                if keys:
                    shell.send(keys)
                else:
                    shell.process.terminate()
                self.assertEqual(shell.status(), status)
                self.assertEqual(termios.tcgetattr(shell.master)[3], shell.first_mode[3])

    def test_ctrl_z_and_fg_keep_the_line(self):
        shell = self.spawn(["bash", "--norc", "-i"], PS1="outer$ ")
        shell.expect(r"outer\$ ")
        shell.send(shlex.quote(LBSH) + "\r")
        shell.expect("restart> ")
        shell.type("CONNECT c1")
        shell.send(CTRL_Z)
        shell.expect(r"(?s)Stopped.*outer\$ ")
        shell.send("fg\r")
        shell.expect("restart> .*CONNECT c1")
        self.assertEqual(shell.run(" o1"), "c1 0\n")
        shell.send(CTRL_D)
        shell.expect(r"outer\$ ")


class LooseEnds(TerminalCase):
    def test_what_has_no_effect_is_told_at_once_and_once(self):
        shell = self.shell()
        self.assertRegex(shell.run("SERVER 0 weight=4"), r"\Awarning: \[idle-setting\] a server's weight has no effect")
        self.assertEqual(shell.run("CONNECT a x"), "a 0\n")
        self.assertEqual(shell.paste("SET choices=3\nSET policy=two-choices"), "")

    def test_servers_and_source_note_what_they_carry_over(self):
        shell = self.shell()
        self.assertEqual(shell.run("SERVERS 2"), "")
        shell.run("SET workers=1 seed=5")
        self.assertIn("carried over: seed=5 workers=1 ", shell.run("SERVERS 2"))
        self.assertIn("carried over: workers=1 ", shell.run("SOURCE " + self.write("a.lb", "SET seed=5\nSERVERS 2")))
        self.assertIn("workers=1", shell.run("SOURCE " + self.write("b.lb", "CONNECT a\nSET workers=2")))
        self.assertEqual(shell.run("SOURCE " + self.write("c.lb", "SET defaults\nSET seed=5\nADD")), "")

    def test_source_warns_of_changes_that_have_not_fired(self):
        shell = self.shell()
        self.assertEqual(shell.run("AT 1h DOWN 0"), "")
        self.assertEqual(shell.run("SOURCE " + self.write("a.lb", "ECHO a")), "a\n")
        self.assertIn("2 scheduled changes", shell.run("SOURCE " + self.write("b.lb", "AT 2h UP 0")))

    def test_connect_needs_an_object_only_until_a_problem_is_over(self):
        shell = self.shell()
        self.assertIn("an argument is missing", shell.paste("2\n5 5\n2\nCONNECT a x\nCONNECT b"))
        self.assertEqual(shell.run("CONNECT b"), "b 1\n")

    def test_list_shows_ids_as_text(self):
        shell = self.shell("-i", "--quiet", "-c", "CONNECT a\x1b[31m x")
        self.assertIn("CONNECT a\\x1b[31m x\n", shell.run("LIST"))


class GivingWay(TerminalCase):
    def test_a_large_command_is_taken_back_and_says_so(self):
        shell = self.shell("-i", "-c", "SERVERS 100000", "-c", "TRAFFIC 900000 rate=1000 duration=forever",
                           "-c", "SET policy=nginx-least-conn", "-c", "SERVER 0 weight=2")  # so it scans
        before = shell.run("STATS")
        shell.send("DOWN 0-49999\r")
        shell.expect("working")
        self.assertIn("interrupted; the command had no effect", shell.press(CTRL_C))
        self.assertEqual(shell.run("STATS"), before)

    def test_a_study_that_is_stopped_says_so_too(self):
        shell = self.shell("-i", "-c", "TRAFFIC 1000000 rate=1000 duration=exp(1)")
        shell.send("COMPARE seed=1..9000\r")
        shell.expect("working")
        self.assertIn("interrupted; the command had no effect", shell.press(CTRL_C))

    def test_a_long_table_is_cut_short(self):
        shell = self.shell("-i", "-c", "SERVERS 200000")
        shell.send("STATS servers\r")
        shell.expect("peak_load")
        shown = shell.press(CTRL_C)
        self.assertIn("interrupted", shown)
        self.assertNotIn("199999", shown)

    def test_a_command_that_has_ended_is_not_called_interrupted(self):
        many = self.write("many.lb", "".join(f"CONNECT {n:0900} o\n" for n in range(500)))
        shell = self.shell("-i", many)
        shell.send("DOWN 0\r")
        shell.expect("0{800}")
        shown = shell.press(CTRL_C)
        self.assertIn("too late", shown)
        self.assertNotIn("interrupted", shown)
        self.assertNotIn("error", shell.run("EXPECT rerouted = 500"))

    def unfinished_paste(self):
        shell = self.shell()
        shell.send("x\x1b[200~CONNECT a")
        shell.expect("x")
        while shell.unread() > 0:
            os.sched_yield()
        return shell

    def test_sigterm_ends_an_unfinished_paste(self):
        shell = self.unfinished_paste()
        shell.process.terminate()
        self.assertEqual(shell.status(), -signal.SIGTERM)
        self.assertEqual(termios.tcgetattr(shell.master)[3], shell.first_mode[3])

    def test_ctrl_c_drops_an_unfinished_paste(self):
        shell = self.unfinished_paste()
        shell.press(CTRL_C)
        self.assertEqual(shell.run("CONNECT b x"), "b 0\n")


class Pastes(TerminalCase):
    PROBLEM = "3\n2 1 2\n3\nCONNECT c1 o1\nCONNECT c2 o2\nCONNECT c3 o3\n"

    def test_a_problem(self):
        self.assertEqual(self.shell().paste(self.PROBLEM), "c1 0\nc2 1\nc3 2\n")

    def test_many_lines(self):
        lines = "".join(f"CONNECT c{n} o{n}\n" for n in range(600))
        log = [f"c{n} {n % 3}" for n in range(600)]
        self.assertEqual(self.shell().paste(lines).splitlines(), log)

    def test_many_lines_from_a_terminal_that_does_not_bracket_them(self):
        shell = self.shell()
        lines = "".join(f"CONNECT c{n} o{n}\r" for n in range(600))
        shell.send("3\r500 500 500\r600\r" + lines + "STATS to=stats.csv\rQUIT\r")
        self.assertEqual(shell.status(), 0)
        self.assertNotIn("error", shell.raw)
        self.assertIn("\n3,600,600,", (self.folder / "stats.csv").read_text())

    def test_ctrl_c_or_a_command_abandons_a_header(self):
        shell = self.shell()
        self.assertRegex(shell.run("5"), r"(?s)starts a problem.*Ctrl-C")
        self.assertEqual(shell.prompt, "... ")
        self.assertEqual(shell.run("2 2"), "")
        shell.press(CTRL_C)
        self.assertEqual(shell.prompt, "restart> ")
        shell.run("5")
        self.assertIn("3 servers", shell.run("STATUS"))


class Dialogues(TerminalCase):
    def test_only_a_yes_replaces_a_file(self):
        shell = self.shell()
        path = self.folder / self.write("mine.lb", "precious")
        for keys in ("\r", "n\r", "\t\r", CTRL_C, CTRL_D, "y\r"):
            self.assertEqual(path.read_text(), "precious")
            self.assertEqual(shell.run("SAVE mine.lb"), "")
            self.assertIn("mine.lb? [y/N]", shell.prompt)
            shell.press(keys)
            self.assertEqual(shell.prompt, "restart> ")
        self.assertIn("SERVERS 3", path.read_text())
        self.assertEqual(shell.run("ECHO no blank line"), "no blank line\n")

    def test_an_empty_line_repeats_step_and_nothing_else(self):
        self.write("steps.lb", "CONNECT a x\nCONNECT b y\nCONNECT c z\n")
        shell = self.shell("-i", "-c", "OPEN steps.lb")
        self.assertEqual(shell.run(""), "")
        self.assertEqual(shell.run("STEP"), "1: CONNECT a x\na 0\n")
        self.assertEqual(shell.run(""), "2: CONNECT b y\nb 1\n")
        shell.run("STATUS")
        self.assertEqual(shell.run(""), "")

    def test_check_leaves_its_case_open(self):
        self.write("wrong.sh", "cat >/dev/null; echo wrong 7\n")
        shell = self.shell()
        self.assertIn("STEP runs it line by line\n", shell.run('CHECK "sh wrong.sh"'))
        shell.run("CONNECT c1 o9")
        self.assertRegex(shell.run('CHECK "sh wrong.sh"'), r"Until then,\s+WHY")
        self.assertRegex(shell.run("STEP 9"), r"(?m)^\d+: ")


if __name__ == "__main__":
    unittest.main()
