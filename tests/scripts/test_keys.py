"""The keys command.option, without and scenario, and rows that fail."""
import random
import unittest

from harness import Case

TRAFFIC = "TRAFFIC 600 rate=5 duration=exp(1)\n"
BUSY = "SERVERS 4 3\nSET workers=2 policy=nginx-least-conn\n"
MIXED = ("SERVERS 3 1 2 3\nADD name=big1 speed=2 capacity=4\nADD 2 capacity=5\n"
         "SERVER 1-4 weight=2\nSET policy=nginx-least-conn\n")
LOOPS = "SERVERS 1 0\nTRAFFIC for=1 clients=1 think=1 duration=1\n"


class Keys(Case):
    def same(self, script, keys, typed):
        """COMPARE's row, RERUN and what it saves all give the figures of the typed scenario."""
        stats = self.stats(typed)
        row = self.report(f"{script}COMPARE {keys}")[0]
        self.assertEqual({name: row[name] for name in stats if name in row},
                         {name: stats[name] for name in stats if name in row})
        self.assertEqual(self.stats(f"{script}RERUN {keys}\nSAVE kept.txt overwrite=on"), stats)
        self.assertEqual(self.stats("SOURCE kept.txt"), stats)


class Options(Keys):
    def test_each_is_the_scenario_with_that_option(self):
        self.write("log.csv", "start,duration\n" + "".join(f"{n / 4},2\n" for n in range(99)))
        for key, value, line, old in (
                ("traffic.for", "30", "TRAFFIC for={} rate=5 duration=2", "20"),
                ("traffic.count", "30", "TRAFFIC {} rate=5 duration=2", "20"),
                ("traffic.rate", "9", "AT 3 TRAFFIC 99 rate={} duration=2", "2"),
                ("traffic.gap", "uniform(0,1)", "TRAFFIC 99 gap={} duration=2", "2"),
                ("traffic.pace", "9", "TRAFFIC 99 gap=1 pace={} duration=2", "2"),
                ("traffic.final-rate", "0", "TRAFFIC for=30 rate=5 final-rate={} duration=2", "9"),
                ("traffic.duration", "pareto(1,2)", "TRAFFIC 600 rate=5 duration={}", "exp(1)"),
                ("traffic.clients", "7", "TRAFFIC 99 clients={} think=1 duration=2", "2"),
                ("traffic.think", "exp(3)", "TRAFFIC 99 clients=9 think={} duration=2", "1"),
                ("traffic.objects", "3", "TRAFFIC 99 rate=5 duration=2 objects={}", "50"),
                ("traffic.skew", "2", "TRAFFIC 99 rate=5 duration=2 objects=50 skew={}", "0"),
                ("replay.faster", "3", "REPLAY log.csv faster={}", "2"),
                ("fault.for", "20", "AT 9 FAULT 1 hang for={}\nAT 50 FAULT 1 off", "1"),
                ("fault.slow", "4", "FAULT 1 slow={}\nFAULT 2 errors=5%", "2"),
                ("fault.errors", "50%", "FAULT 1 slow=2\nFAULT 2 errors={}", "5%"),
                ("fault.after", "2", "FAULT 2 errors=50% after={}", "0"),
                *((f"rollout.{name}", "2", f"ROLLOUT down=5 every=9 {name}={{}}", "1")
                  for name in ("batch", "drain", "at", "surge", "boot")),
                ("rollout.down", "8", "ROLLOUT down={} every=9", "1"),
                ("rollout.every", "30", "ROLLOUT down=5 every={}", "9"),
                *((f"{verb}.{name}", new, f"{start} {name}={{}}", old)
                  for verb, start in (("server", "AT 5 SERVER 0-1"), ("add", "ADD 2"))
                  for name, new, old in (("capacity", "unlimited", "1"), ("weight", "5", "2"),
                                         ("speed", "0.5", "2"), ("workers", "1", "2"),
                                         ("backup", "on", "off")))):
            with self.subTest(key):
                end = "\nWAIT 99\n" if key[:3] in ("tra", "rep") else "\n" + TRAFFIC
                script, typed = (BUSY + line.format(given) + end for given in (old, value))
                self.assertNotEqual(self.stats(script), self.stats(typed))
                self.same(script, f"{key}={value}", typed)

    def test_an_option_need_not_have_been_given(self):
        self.same(BUSY + "FAULT 0 crash\n" + TRAFFIC, "traffic.skew=1 fault.for=5 traffic.objects=9",
                  BUSY + "FAULT 0 crash for=5\n" + TRAFFIC.replace("\n", " objects=9 skew=1\n"))

    def test_ranges(self):
        for key, values, expected in (("fault.for", "500ms..1.5s..500ms", [0.5, 1, 1.5]),
                                      ("fault.errors", "10%..30%..10%", [0.1, 0.2, 0.3]),
                                      ("traffic.count", "7..9", [7, 8, 9])):
            rows = self.report(f"FAULT 0 errors=1%\n{TRAFFIC}COMPARE {key}={values}")
            self.assertEqual([row[key] for row in rows], expected)

    def test_bad_keys(self):
        for keys, words in (("rollout.batch=2", "has no ROLLOUT"), ("fault.slow=2", "with slow="),
                            ("traffic.skew=1", "with objects="), ("traffic.clients=2", "clients="),
                            ("fault.fro=1", "did you mean fault.for"), ("wait.for=1", "TRAFFIC"),
                            ("batch=2", "write rollout.batch"), ("server.weight=0", "at least 1"),
                            ("traffic.for=9 traffic.gap=0", "never passes"),
                            ("traffic.gap=forever", "cannot be forever"),
                            ("traffic.rate=2 traffic.gap=1", "takes its place")):
            with self.subTest(keys):
                self.fails(f"FAULT 0 hang\n{TRAFFIC}COMPARE {keys}", "stdin:3", words)


class Without(Keys):
    def test_it_is_the_scenario_written_for_the_others(self):
        for seed in range(60):
            dice = random.Random(seed)
            listed = dice.randint(1, 3)
            servers = [(dice.randint(1, 5), dice.choice([1, 2])) for _ in range(listed + 3)]
            absent = dice.sample(range(len(servers)), dice.randint(1, len(servers) - 1))
            faulty = dice.randrange(len(servers))
            kept = [n for n in range(len(servers)) if n not in absent]

            def script(numbers, listed):
                return "".join([
                    f"SERVERS {listed} {' '.join(str(servers[n][0]) for n in numbers[:listed])}\n",
                    *(f"ADD capacity={servers[n][0]}\n" for n in numbers[listed:]),
                    *(f"SERVER {at} speed={servers[n][1]} name=n{n}\n"
                      for at, n in enumerate(numbers)),
                    f"AT 9 FAULT n{faulty} crash for=5\n" if faulty in numbers else "",
                    "ROLLOUT down=3 every=9 batch=2 at=20\n", TRAFFIC])

            names = "+".join(dice.choice([f"{n}", f"n{n}", f"{n}-{n}"]) for n in absent)
            with self.subTest(seed):
                self.same(script(range(len(servers)), listed), f"without={names}",
                          script(kept, len(kept)))

    def test_ranges_shrink_with_the_pool(self):
        self.same(MIXED + TRAFFIC, "without=0-2+big1",
                  "SERVERS 2 5\nSERVER 0 weight=2\nSET policy=nginx-least-conn\n" + TRAFFIC)
        self.assertEqual([row["servers"] for row in
                          self.report(f"{MIXED}{TRAFFIC}COMPARE without=none,4-5,big1,0..1")],
                         [6, 4, 5, 5, 5])

    def test_what_is_scheduled_stays_with_its_server(self):
        def changes(script):
            names = {row["server"]: row["name"] for row in self.report(script + "STATUS")}
            found = set()
            for row in self.report(script + "AT"):
                verb, servers, *rest = row["command"].split()
                ends = [int(end) for end in servers.split("-")]
                found |= {(row["time"], verb, names[n], *rest) for n in range(ends[0], ends[-1] + 1)}
            return found

        for seed in range(20):
            dice = random.Random(seed)
            script = "SERVERS 3\nADD 3\nCONNECT a b\nADD 2\n"
            script += "".join(f"SERVER {n} name=n{n}\n" for n in range(8))
            for time in range(1, 9):
                first, last = sorted(dice.choices(range(8), k=2))
                script += f"AT {time} " + dice.choice(
                    ["FAULT {} hang\n", "SERVER {} weight=7\n", "DOWN {}\n"]).format(f"{first}-{last}")
            absent = [f"n{n}" for n in dice.sample(range(6), dice.randint(1, 5))]
            with self.subTest(seed):
                self.assertEqual(changes(f"{script}RERUN without={'+'.join(absent)}\n"),
                                 {change for change in changes(script) if change[2] not in absent})

    def test_servers_go_by_their_present_names_and_numbers(self):
        for later, names in (("SET first-server=1", "1"),
                             ("SERVER 0 name=c\nSERVER 1 name=a", "c"),
                             ("SERVER 0 name=c\nSERVER 1 name=a\nSERVER 0 name=b", "b")):
            script = ("SERVERS 3 5 6 7\nSERVER 0 name=a\nSERVER 1 name=b\nCONNECT x y\n"
                      f"{later}\nRERUN without={names}\nSTATUS")
            with self.subTest(later):
                self.assertEqual([row["capacity"] for row in self.report(script)], [6, 7])
        self.fails("CONNECT x y\nADD name=late\nCOMPARE without=late", "not there from the start")

    def test_the_rollout_of_an_absent_server_spares_those_added_after_it(self):
        self.assertEqual(self.report("SERVERS 1\nROLLOUT down=5 every=1 at=1\nADD 2\nCONNECT a b\n"
                                     "RERUN without=0\nAT"), [])

    def test_rerun_gives_the_new_numbers(self):
        script = "SERVERS 9\nCONNECT a b\nRERUN without="
        for names, words in (("1+3-4", "2 is now 1, 5-8 are now 2-5\n"), ("7-8+0", "1-6 are now 0-5\n"),
                             ("0+2+4+6", "1 is now 0, 3 is now 1, 5 is now 2, and so on\n")):
            self.assertIn(f"are renumbered: {words}", self.ok(script + names).err)
        self.assertNotIn("renumbered", self.ok(script + "7-8").err)

    def test_bad_names(self):
        for keys, words in (("without=9", "no server 9"), ("without=big2", "no server big2"),
                            ("without=0-5", "leaves no server"), ("without=1+", "between two"),
                            ("without=1 servers=2", "not both")):
            with self.subTest(keys):
                self.fails(f"{MIXED}{TRAFFIC}COMPARE {keys}", words)


class Scenarios(Keys):
    def setUp(self):
        super().setUp()
        self.write("course/log.csv", "start,duration\n0,1\n0.5,2\n3,1\n")
        self.write("course/b.lb", "SERVERS 2\nREPLAY log.csv\n")
        self.write("course/a.lb", BUSY + TRAFFIC + "STATS clear\n" + TRAFFIC +
                   "ECHO prose\nSTATS\nEXPECT placed = 0\nSAVE saved\nSET to=set.csv\n"
                   "COMPARE scenario=a.lb\n")

    def test_a_file_runs_under_the_other_keys(self):
        self.same("SET capacity=1\n", "scenario=course/a.lb policy=random traffic.rate=7",
                  (BUSY + "SET policy=random\n" + TRAFFIC + "STATS clear\n" + TRAFFIC)
                  .replace("rate=5", "rate=7"))
        self.same("", "scenario=course/b.lb servers=1", "SERVERS 1\nREPLAY course/log.csv\n")

    def test_it_prints_and_writes_nothing_of_its_own(self):
        result = self.ok("COMPARE scenario=course/*.lb show=requests")
        self.assertEqual([line.split() for line in result.lines],
                         [["scenario", "requests"], ["course/a.lb", "600"], ["course/b.lb", "3"]])
        self.assertEqual(result.err, "")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["course"])

    def test_files_are_found_beside_the_script(self):
        self.write("course/race", "COMPARE scenario=?.lb,../course/b.lb\n")
        self.assertEqual([row["scenario"] for row in self.report("SOURCE course/race")],
                         ["a.lb", "b.lb", "../course/b.lb"])

    def test_why_names_the_file_and_undo_comes_back(self):
        self.write("typed.lb", "SERVERS 2\nCONNECT a x\n")
        self.assertIn("typed.lb:2", self.ok("RERUN scenario=typed.lb\nWHY a").out)
        self.assertEqual(self.stats(TRAFFIC + "RERUN scenario=course/b.lb\nUNDO"),
                         self.stats(TRAFFIC))

    def test_errors_name_file_and_line(self):
        self.write("bad.lb", "SERVERS 2\nDOWN 7\n")
        self.write("idle.lb", "SERVERS 2\n")
        self.write("self.lb", "RERUN scenario=self.lb\n")
        for keys, words in (("bad.lb", "bad.lb:2:6: no server 7"), ("idle.lb", "no requests"),
                            ("none.lb", "cannot open none.lb"), ("x*.lb", "no file matches"),
                            ("self.lb", "self.lb:1:16: a file that runs as a scenario"),
                            ("course/b.lb fault.for=1", "scenario=course/b.lb: fault.for")):
            with self.subTest(keys):
                self.fails(f"COMPARE scenario={keys}", "stdin:1", words)

    def test_safe_reads_only_what_the_command_line_names(self):
        self.write("typed.lb", "CONNECT a x\n")
        self.ok("COMPARE scenario=typ*.lb", "--safe", "typed.lb", "-")
        self.fails("COMPARE scenario=typed.lb", "--safe refuses", arguments=["--safe"])
        result = self.fails("COMPARE scenario=course/*", "--safe refuses", arguments=["--safe"])
        self.assertNotIn("a.lb", result.err)


class Failures(Case):
    def test_a_row_that_halts_leaves_the_others_alone(self):
        rows = self.report(LOOPS + "COMPARE traffic.think=0,0.25 runs=2")
        self.assertIn("loop within one instant", rows[0]["error"])
        self.assertEqual([(row["requests"], row["error"] is None) for row in rows][0], (None, False))
        self.assertEqual((rows[1]["drop_rate"], rows[1]["error"]), (1, None))
        self.fails(LOOPS + "RERUN traffic.think=0", "loop within one instant")

    def test_a_halt_is_told_and_is_an_error_only_if_no_row_is_left(self):
        result = self.ok(LOOPS + "COMPARE traffic.think=0,0.25")
        self.assertIn("1 of 2 rows could not be run to the end", result.out)
        self.assertIn("no figures for traffic.think=const(0s): the clients loop", result.err)
        result = self.fails(LOOPS + "COMPARE traffic.think=0 seed=1,2", "the clients loop",
                            "no row could be run", arguments=["--format", "json"])
        self.assertEqual([bool(row["error"]) for row in result.json()[-1]], [True, True])

    def test_a_halt_in_a_later_run_names_it(self):
        self.write("p.lua", "function pick(self, pool)\n  assert(math.random(2) == 1)\n"
                            "  return pool.first\nend\n")
        errors = [row["error"] for row in
                  self.report("CONNECT a b\nCOMPARE policy=first,p.lua seed=1..9 runs=20")[9:]]
        self.assertEqual({"(in run " in error for error in errors}, {False, True})

    def test_the_column_follows_the_figures_and_is_in_text_only_when_needed(self):
        for values, shown in (("0,0.25", True), ("0.5,0.25", False)):
            script = f"{LOOPS}COMPARE traffic.think={values}"
            self.assertEqual(self.ok(script).lines[0].endswith("error"), shown)
            columns = self.ok(script, "--format", "csv").lines[0].split(",")
            self.assertEqual(columns[columns.index("error"):],
                             ["error", "ready", "ready_ci", "peak_ready", "peak_ready_ci",
                              "server_time", "server_time_ci", "fit_error", "fit_error_ci",
                              "findings"])

    def test_policy_files_are_expanded_in_order_and_fail_alone(self):
        for name in "ba":
            self.write(f"class/{name}.lua", "this is no program\n")
        rows = self.report(TRAFFIC + "COMPARE policy=class/*.lua,first")
        self.assertEqual([(row["policy"], row["requests"], bool(row["error"])) for row in rows],
                         [("class/a.lua", None, True), ("class/b.lua", None, True),
                          ("first", 600, False)])


if __name__ == "__main__":
    unittest.main()
