"""LIVE and PLAY on a pseudo-terminal. The clock is moved by keys, so nothing depends on real time."""
import re
import signal
import termios
import unittest

from harness import LBSH
from terminal import CTRL_C, CTRL_Z, TerminalCase

UP, DOWN, RIGHT, LEFT = "\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD"
POOL = ("SERVERS 4", "SET workers=4 timeout=1s retries=3")
TRAFFIC = "rate=50 duration=exp(200ms)"
STILL = "speed=0.000001"
LEAVES_SCREEN = r"\x1b\[\?1049l"


class Stage(TerminalCase):
    def setUp(self):
        super().setUp()
        self.env["TERM"] = "screen"

    def watch(self, *setup, command=f"LIVE {TRAFFIC} {STILL}", **env):
        shell = self.shell("-i", *(word for line in setup for word in ("-c", line)), **env)
        shell.send(command + "\r")
        shell.see("q quit")
        return shell

    def act(self, shell, keys, sight):
        shell.send(keys)
        return shell.see(sight)

    def quit(self, shell, key="q"):
        shell.send(key)
        shell.expect(LEAVES_SCREEN)
        return shell.settle()

    def orders(self, shell):
        """The script's lines from the first that has a time, with the times in whole seconds."""
        return [re.sub(r"(?<=AT )\S+", lambda time: "0" if "ms" in time[0] else time[0].split(".")[0], line)
                for line in re.findall(r"(?m)^AT .*", shell.run("LIST"))]


class Live(Stage):
    def test_the_storm_is_seen_and_can_then_be_asked_about(self):
        shell = self.watch(*POOL)
        self.act(shell, RIGHT + ("h" + DOWN) * 3 + RIGHT * 2, r"(?s)0 .*hung 10s +up\n.*\d+ abandoned")
        shell.see(r"server 2 hangs \(FAULT 2 hang\)")
        self.act(shell, (UP + "h") * 3 + RIGHT * 3, r"(?s)30\.0s.*collapsed.*goodput 0/s +failures \d\d/s")
        self.quit(shell)
        self.assertIn("timed out", shell.run("WHY failed"))
        self.assertRegex(shell.run("COMPARE retry-budget=off,10%"), r"\[collapsed\].* with retry-budget=off[:;]")
        self.assertEqual(self.orders(shell), [f"AT 5 FAULT {i} hang" for i in (0, 1, 2)] +
                         [f"AT 15 FAULT {i} off" for i in (2, 1, 0)])

    def test_a_typed_command_that_outgrows_the_journal_is_an_error(self):
        self.write("long.lb", f"DISCONNECT {'x' * 250}\n" * 300_000)
        shell = self.watch(*POOL)
        self.act(shell, RIGHT + ":SOURCE long.lb\r", "error: this needs the journal")

    def test_every_key_is_a_command_and_the_saved_script_gives_the_same(self):
        shell = self.watch(*POOL, "SET health=1s")
        self.act(shell, "c" + RIGHT, r"(?s)crashed +down.*server 0 believed down after 3 checks")
        self.act(shell, "c" + DOWN + "s" + DOWN + "edd" + "a+-p" + RIGHT + ":SET retry-budget=10%\r" + RIGHT, r"15\.0s")
        self.quit(shell)
        self.assertEqual(self.orders(shell), [
            "AT 0 FAULT 0 crash", "AT 5 FAULT 0 off", "AT 5 FAULT 1 slow=5", "AT 5 FAULT 2 errors=50%",
            "AT 5 DRAIN 2", "AT 5 UP 2", "AT 5 ADD 1", "AT 5 SET demand=1.25", "AT 5 SET demand=0.9375",
            "AT 5 SET policy=first", "AT 10 SET retry-budget=10%", "AT 15 SET demand=1"])
        shell.run("SAVE seen.lb")
        shell.run("STATS to=seen.csv")
        self.assertEqual(self.lbsh("--format", "csv", "seen.lb", "-c", "STATS").out,
                         (self.folder / "seen.csv").read_text())
        shell.run("UNDO")
        self.assertIn("ok", shell.run("EXPECT requests = 0"))
        self.assertIn("ok", shell.run("EXPECT workers = 4"))

    def test_acting_in_the_past_drops_later_keys_but_not_what_was_scheduled(self):
        shell = self.watch(*POOL, "AT 12 DRAIN 3")
        self.act(shell, "s" + RIGHT * 2 + DOWN + "c" + RIGHT + LEFT * 2, r" 5\.0s of 15\.0s")
        self.act(shell, RIGHT * 2, r"(?s)15\.0s.*crashed")
        self.act(shell, LEFT * 2 + "h" + RIGHT * 2, r"(?s)hung 10s.*draining")
        self.quit(shell)
        self.assertEqual(self.orders(shell), ["AT 12s DRAIN 3", "AT 0 FAULT 0 slow=5", "AT 5 FAULT 1 hang"])

    def test_in_real_time_its_arrivals_are_those_of_traffic(self):
        shell = self.watch(*POOL, command=f"LIVE for=30 {TRAFFIC} speed=40")
        shell.expect(LEAVES_SCREEN)
        shell.settle()
        shell.run("STATS to=seen.csv")
        self.assertEqual(self.ok("\n".join(POOL) + f"\nTRAFFIC for=30 {TRAFFIC}\nSTATS", "--format", "csv").out,
                         (self.folder / "seen.csv").read_text())

    def test_bare_it_chooses_traffic_or_goes_on_with_the_last(self):
        self.watch(command="LIVE").see(r"The traffic has rate=8\.4 duration=exp\(1s\)")
        self.watch("TRAFFIC 9 clients=3 think=1 duration=2", command="LIVE").see("clients=3")
        self.watch("TRAFFIC 9 rate=3 duration=2", command="LIVE rate=7").see(r"has duration=const\(2s\)\.")

    def test_a_table_of_rates_is_wound_back_saved_and_played(self):
        self.write("r.csv", "0,20\n4,0\n8,40\n30,10\n")
        shell = self.watch(*POOL, command=f"LIVE rates=r.csv duration=exp(200ms) {STILL}")
        self.act(shell, RIGHT * 2 + LEFT + "+:AT +1 TRAFFIC rates=r.csv duration=1ms\r" + RIGHT * 2, r"15\.0s")
        self.quit(shell)
        shell.run("SAVE seen.lb")
        shell.run("STATS to=seen.csv")
        self.assertEqual((self.folder / "seen.lb").read_text().count("TRAFFIC rates=r.csv checksum="), 2)
        self.assertEqual(self.lbsh("--format", "csv", "seen.lb", "-c", "STATS").out,
                         (self.folder / "seen.csv").read_text())
        self.act(self.watch("SOURCE seen.lb", command="PLAY for=1000h"), RIGHT, r"[1-9][\d.]*s of 15")
        self.watch("TRAFFIC rates=r.csv pace=7 duration=1", command="LIVE").see("has rate=7 ")

    def test_a_step_tells_one_event(self):
        self.act(self.watch(*POOL), ".", r"(?s)paused.*request:0 went to server 0")

    def test_a_typed_command_sees_the_present_and_may_change_it(self):
        shell = self.watch(*POOL)
        self.act(shell, RIGHT + ":STATU\t\r", r"(?s)server +load.*any other key")
        self.act(shell, "x:NONSENSE\r", "unknown command")
        self.act(shell, ":CONNECT ann\r", r"\nann \d\n")
        self.act(shell, ":UNDO\r", "nothing to undo here")
        self.act(shell, RIGHT + ":RERUN workers=9\r", "placed")
        self.act(shell, "x", r"10\.0s .*workers=9")
        self.quit(shell, ":QUIT\r")
        self.assertRegex(shell.run("LIST"), r"(?s)workers=9.*TRAFFIC for=5.*CONNECT ann\nTRAFFIC for=5")

    def test_what_needs_the_prompt_is_refused_and_the_run_stays(self):
        self.write("mine.lb", "SERVERS 1\n")
        shell = self.watch(*POOL)
        shell.send(RIGHT)
        for line in ("LESSON 1", "QUIZ", "LIVE", "PLAY", "OPEN mine.lb"):
            self.act(shell, f":{line}\r", rf"(?s)5\.0s .*error: {line.split()[0]} needs the prompt")
        self.assertIn("the clock is at 5", self.quit(shell))

    def test_an_error_pauses_it_and_keeps_what_came_before(self):
        self.write("late.lua", "function pick(s, pool) if now() > 7 then error('boom') end return pool:draw() end")
        shell = self.watch("SET policy=late.lua")
        self.act(shell, RIGHT * 2, r"(?s)5\.0s +paused.*stopped: .*boom")
        self.assertIn("the clock is at 5", self.quit(shell))


class Looks(Stage):
    def test_a_large_pool_has_a_cell_for_each_server(self):
        shell = self.watch("SERVERS 1000", "FAULT 100-139 hang", LC_ALL="C", NO_COLOR="1")
        self.assertEqual(shell.see(r"(?s)1000 servers\n(.*)\n> server 0")[1].count("H"), 40)
        self.assertTrue(shell.raw.isascii())
        self.assertNotRegex(shell.raw, r"\x1b\[[0-9;]*[1-9]m(?<!\[23m)(?<!\[24m)(?<!\[27m)(?<!39;49m)")

    def test_each_kind_of_fault_has_its_letter_in_the_heat_map(self):
        faults = ("0 crash", "1 stop", "2 hang", "3 slow=2", "4 errors=50%")
        shell = self.watch("SERVERS 1000", *(f"FAULT 10{fault}" for fault in faults), LC_ALL="C", NO_COLOR="1")
        self.assertIn(".CCHSE.", shell.see(r"(?s)1000 servers\n(.*)\n> server 0")[1])

    def test_it_follows_a_resize(self):
        shell = self.watch(*POOL)
        for rows, columns, sight in ((40, 140, r"(?m)^.{110,}believed$"), (16, 50, "4 servers"), (8, 30, "needs 40")):
            shell.resize(rows, columns)
            shell.see(sight + r"(?s:.*)q quit\Z")

    def test_long_notices_and_completions_are_shown_whole(self):
        shell = self.watch(*POOL)
        self.act(shell, RIGHT + ":UNDO\r", r"(?s)nothing to undo here.*afterwards takes back all\n")
        self.act(shell, ":SET retr\t", r"(?s)retries=.*retry-budget=.*retry-resample=")

    def test_the_last_line_of_the_help_is_not_mixed_with_what_does_not_fit(self):
        shell = self.watch(*POOL)
        shell.resize(14, 60)
        shell.see("4 servers")
        self.act(shell, "?", r"any other key goes back\Z")

    def test_paused_it_draws_nothing(self):
        shell = self.watch(*POOL, command=f"LIVE {TRAFFIC}")
        clock = self.act(shell, " ", r"(?s)LIVE +(\S+) +paused.*Space go on")[1]
        self.act(shell, "?", "the next policy")
        self.assertEqual(self.act(shell, "x", r"LIVE +(\S+) +paused")[1], clock)


class Endings(Stage):
    def test_ctrl_c_keeps_the_run(self):
        shell = self.watch(*POOL)
        self.act(shell, RIGHT, r"5\.0s")
        self.assertIn("the clock is at 5", self.quit(shell, CTRL_C))
        self.leave(shell)
        self.assertEqual(termios.tcgetattr(shell.master), shell.first_mode)

    def test_sigterm_gives_the_terminal_back(self):
        shell = self.watch(*POOL)
        shell.process.send_signal(signal.SIGTERM)
        shell.expect(LEAVES_SCREEN)
        self.assertEqual(shell.status(), -signal.SIGTERM)
        self.assertEqual(termios.tcgetattr(shell.master), shell.first_mode)

    def test_ctrl_z_and_fg(self):
        shell = self.spawn(["bash", "--norc", "-i"], PS1="$ ")
        shell.settle()
        shell.send(f"{LBSH} -c 'LIVE {STILL}'\r")
        shell.see("q quit")
        self.assertIn("Stopped", self.quit(shell, CTRL_Z))
        shell.send("fg\r")
        shell.expect(r"\x1b\[\?1049h")
        self.act(shell, RIGHT, r"5\.0s")
        self.assertIn("the clock is at 5", self.quit(shell))

    def test_a_lesson_goes_on_after_it(self):
        self.write("mine.lb", f"SERVERS 2\nLIVE {STILL}\nECHO and so on\n")
        self.assertIn("and so on", self.quit(self.watch(command="LESSON mine.lb")))

    def test_without_a_terminal(self):
        self.write("mine.lb", "LIVE\nCONNECT a x\n")
        for arguments in (["mine.lb"], ["-c", "LESSON mine.lb"]):
            result = self.lbsh(*arguments)
            self.assertEqual((result.status, result.lines[-1]), (0, "a 0"))
            self.assertIn("passed over LIVE", result.err)
        self.fails("LIVE", "needs a terminal")
        self.fails("", "needs a terminal", arguments=("-c", "LIVE"))


class Play(Stage):
    RUN = (*POOL, "AT 20 DRAIN 1", f"TRAFFIC for=30 {TRAFFIC}", "DOWN 2")

    def test_it_ends_by_itself_and_changes_nothing(self):
        shell = self.watch(*self.RUN, command="PLAY for=1000h")
        self.act(shell, RIGHT * 2 + LEFT + ":STATS\r", r"requests +2\d\d ")
        self.quit(shell, "xq")
        shell.send("PLAY for=200ms\r")
        shell.expect(LEAVES_SCREEN)
        self.assertRegex(shell.settle(), r"clock .* active")
        self.assertIn("DOWN 2", shell.run("UNDO"))

    def test_acting_keeps_all_of_the_scenario(self):
        shell = self.watch(*self.RUN, command="PLAY for=1000h")
        self.act(shell, RIGHT + ":CONNECT a\r", "cannot be put into the past")
        self.act(shell, "c", "crashed")
        self.quit(shell)
        self.assertRegex(shell.run("LIST"), r"DRAIN 1\nAT 5\.\d+s FAULT 0 crash\nTRAFFIC for=30s .*\nDOWN 2\n")

    def test_where_the_clock_stands_still_it_goes_by_commands(self):
        shell = self.watch(*(f"CONNECT c{i} o{i}" for i in range(7)), command="PLAY for=1000h")
        self.act(shell, "..", r"(?s)command 2 of 7.*c1 went to server 1")
        self.act(shell, "d", "draining")
        self.quit(shell)
        self.assertIn("CONNECT c1 o1\nDRAIN 0\nCONNECT c2 o2\n", shell.run("LIST"))


if __name__ == "__main__":
    unittest.main()
