"""The rule sets, and the shell around them."""
import random
import subprocess
import unittest

from harness import LBSH, Case

RESTART = """3
2 1 2
6
CONNECT c1 o1
CONNECT c2 o2
CONNECT c3 o1
DISCONNECT c1
CONNECT c4 o1
CONNECT c5 o3
"""
DISPATCH = [
    (3, [1, 2, 2, 5, 6], [5, 2, 3, 1, 2], [1, 2, 3, 2, 1]),
    (2, [0, 1, 2, 3, 5], [5, 4, 1, 1, 2], [1, 2, -1, -1, 1]),
    (2, [4, 4, 4, 7], [3, 1, 2, 1], [1, 2, -1, 1]),
]
ORDER = "SERVERS 2\nCONNECT c2 a\nCONNECT x b\nCONNECT c10 c\nSHUTDOWN 0\n"


class Statements(Case):
    def test_restart_example_as_file_pipe_and_source(self):
        name = self.write("problem.txt", RESTART)
        for result in (self.lbsh(name), self.lbsh(stdin=RESTART), self.lbsh("-", stdin=RESTART),
                       self.lbsh("-c", f"SOURCE {name}")):
            self.assertEqual((result.status, result.out, result.err),
                             (0, "c1 0\nc2 1\nc3 0\nc4 0\nc5 2\n", ""))

    def test_dispatch_examples_in_all_three_forms(self):
        for servers, arrivals, durations, answers in DISPATCH:
            lines = [str(answer) for answer in answers]
            self.assertEqual(self.ok(f"ASSIGN {servers} {arrivals} {durations}").out, f"{answers}\n")
            rows = [[servers, len(arrivals)], arrivals, durations]
            problem = "\n".join(" ".join(map(str, row)) for row in rows)
            self.assertEqual(self.ok(problem, "--rules", "dispatch").lines, lines)
            typed = "".join(f"REQUEST {a} {d}\n" for a, d in zip(arrivals, durations))
            self.assertEqual(self.ok(f"SERVERS {servers}\n{typed}", "--rules", "dispatch").lines, lines)

    def test_one_shutdown_under_each_rule_set(self):
        self.assertEqual(self.ok(ORDER).lines[3:], ["c10 0", "c2 0"])
        self.assertEqual(self.ok(ORDER, "--rules", "failover").lines[3:], ["c2 1", "c10 1"])
        self.assertEqual(self.ok("SET reroute-to-self=off\n" + ORDER).lines[3:], ["c10 1", "c2 1"])

    def test_the_oldest_is_rerouted_first_whatever_moves_came_since(self):
        script = ("SERVERS 4\nCONNECT old p\nCONNECT mid q\nCONNECT k3 r\nCONNECT k4 s\n"
                  "SHUTDOWN 0\nSHUTDOWN 1\n")
        for order, end in [("oldest", ["old 1", "old 2", "mid 3"]), ("arrival", ["old 1", "mid 2", "old 3"])]:
            settings = f"SET shutdown=permanent reroute-order={order}\n"
            self.assertEqual(self.ok(settings + script, "--rules", "failover").lines[4:], end)

    def test_capacity_zero_takes_nothing_and_a_smaller_one_drops_nothing(self):
        result = self.ok("SERVERS 2 0 3\nCONNECT a x\nCONNECT b y\nSET capacity=1\nCONNECT c y\n"
                         "EXPECT load 1 = 2\nCONNECT d z\n")
        self.assertEqual(result.lines, ["a 1", "b 1", "d 0"])

    def test_rules_change_only_capacities_that_were_not_given(self):
        capacities = [row["capacity"] for row in
                      self.report("SERVER 0 capacity=5\nRULES dispatch\nSTATUS")]
        self.assertEqual(capacities, [5, 1, 1])

    def test_assign_borrows_the_dispatch_rules_until_the_next_pool(self):
        result = self.ok("SET policy=round-robin\nASSIGN 1 [0] [5]\nREQUEST 1 1\nRESET\nREQUEST 0 1\n"
                         "SERVERS 2\nCONNECT a x\nDISCONNECT a\nCONNECT b y\n")
        self.assertEqual(result.lines, ["[1]", "-1", "1", "a 0", "b 1"])

    def test_reset_keeps_the_pool(self):
        pool = "SERVERS 4\nSERVER 1-2 weight=3 capacity=2\nSERVER 3 name=x speed=2\nDRAIN 0\nDOWN 3\n"
        self.assertEqual(self.report(pool + "CONNECT a b\nWAIT 5\nRESET\nREQUEST 0 0\nSTATUS"),
                         self.report(pool + "STATUS"))


class Large(Case):
    def test_a_scenario_that_outgrows_the_caches_agrees_with_a_scan(self):
        rng = random.Random(1)
        loads, where, pins, lines, log = [0] * 70, {}, {}, ["SERVERS 70"], []
        names = [f"c{i}" if i % 2 else f"connection-number-{i}" for i in range(40000)]
        for i, name in enumerate(names):
            key, gone = f"o{rng.randrange(20000)}", names[rng.randrange(i + 1)]
            holders = pins.setdefault(key, set())
            server = where[next(iter(holders))][0] if holders else loads.index(min(loads))
            where[name] = (server, key)
            holders.add(name)
            loads[server] += 1
            log.append(f"{name} {server}")
            lines += [f"CONNECT {name} {key}", f"DISCONNECT {gone}"]
            if gone in where:
                server, key = where.pop(gone)
                pins[key].remove(gone)
                loads[server] -= 1
        self.assertTrue(self.ok("\n".join(lines)).lines == log)


class Shell(Case):
    def test_commands_and_files_run_in_order(self):
        self.write("a.lb", "#!/usr/bin/env lbsh\nconnect #1 status # a comment\n")
        result = self.lbsh("-c", "CONNECT first o", "a.lb", "-c", "CONNECT x=y a,b")
        self.assertEqual((result.status, result.lines), (0, ["first 0", "#1 1", "x=y 2"]))

    def test_a_script_stops_at_its_first_error_unless_told_to_go_on(self):
        self.write("demo.lb", "CONNECT a x\nSHUTDOWN 5\nCONNECT b y\n")
        result = self.lbsh("demo.lb", "-c", "CONNECT c z")
        self.assertEqual((result.status, result.out, result.err),
                         (2, "a 0\n", "demo.lb:2:10: no server 5; they are numbered 0 to 2\n"))
        result = self.lbsh("--keep-going", "demo.lb")
        self.assertEqual((result.status, result.out), (2, "a 0\nb 1\n"))

    def test_source_is_relative_to_its_script_and_cannot_loop(self):
        self.write("dir/a.lb", "SOURCE 'b c.lb'\n")
        self.write("dir/b c.lb", "CONNECT a x\nSOURCE ../dir/a.lb\n")
        self.write("b c.lb", "CONNECT wrong x\n")
        result = self.lbsh("dir/a.lb")
        self.assertEqual((result.status, result.out), (2, "a 0\n"))
        self.assertIn("dir/b c.lb:2:8: ", result.err)
        self.assertIn("cannot source itself", result.err)

    def test_a_program_can_hold_a_dialogue_over_pipes(self):
        with subprocess.Popen([LBSH], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as shell:
            for question, answer in ((b"CONNECT a x\n", b"a 0\n"), (b"REQUEST 1 1\n", b"1\n")):
                shell.stdin.write(question)
                self.assertEqual(shell.stdout.readline(), answer)
        self.assertEqual(shell.returncode, 0)

    def test_status_and_levels_fit_a_screen_with_many_servers(self):
        for command in ("STATUS", "LEVELS", "WHY", "HELP"):
            lines = self.ok(f"SERVERS 200000 3\nCONNECT a x\nDOWN 7\n{command}\n", "--quiet").lines
            self.assertLessEqual(len(lines), 23, command)
            self.assertLessEqual(max(map(len, lines)), 80, command)

    def test_options_are_checked(self):
        self.fails("ADD weight=2 weight=3", "stdin:1:14: weight= is given twice")
        self.fails("ADD weight= 2", "needs a value")
        self.fails("ADD wieght=2", "did you mean weight?")

    def test_help_and_version(self):
        self.assertIn("--keep-going", self.lbsh("--help").out)
        self.assertRegex(self.lbsh("--version").out, r"^lbsh \d+\.\d+")
        self.fails("", "did you mean --rules?", arguments=["--rulez"])


if __name__ == "__main__":
    unittest.main()
