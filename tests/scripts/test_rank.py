"""COMPARE rank=: sorted rows, and the leaderboard over a course."""
import collections
import csv
import unittest

from harness import TOP, Case

LOAD = "SERVERS 4\nSET workers=1\nTRAFFIC 2000 rate=3 duration=exp(1)\n"
POLICIES = "policy=random,round-robin,least-conn,two-choices,broken.lua"


class Ranked(Case):
    def setUp(self):
        super().setUp()
        self.write("broken.lua", "function pick(")
        self.write("course/1.lb", LOAD)
        self.write("course/2.lb", LOAD.replace("SERVERS 4", "SERVERS 4 2"))
        self.write("course/3.lb", "SERVERS 3\nTRAFFIC 50 rate=3 duration=1\n")

    def ranks(self, script, key):
        return [(row[key], row["rank"]) for row in self.report(script)]


class Rows(Ranked):
    def test_turning_requests_away_does_not_win(self):
        compare = LOAD + "COMPARE capacity=1,50,3 rank="
        self.assertEqual(self.ranks(compare + "p99", "capacity"), [(1, 1), (3, 2), (50, 3)])
        self.assertEqual(self.ranks(compare + "fail_rate,p99", "capacity"), [(50, 1), (3, 2), (1, 3)])

    def test_more_is_best_of_a_good_thing(self):
        self.assertEqual(self.ranks(LOAD + "COMPARE capacity=1,3 rank=placed", "capacity"), [(3, 1), (1, 2)])

    def test_what_is_shown_alike_is_tied(self):
        compare = "SERVERS 1\nTRAFFIC 5 rate=1 duration=1\nCOMPARE traffic.duration=3,1.00002,1.00001,0.5 rank="
        rows = self.report(compare + "mean_time")
        self.assertEqual([(row["mean_time"], row["rank"]) for row in rows],
                         [(0.5, 1), (1.00002, 2), (1.00001, 2), (3, 4)])

    def test_the_next_figure_parts_a_tie(self):
        self.assertEqual(self.ranks(LOAD + "COMPARE policy=random,least-conn rank=fail_rate,p99", "policy"),
                         [("least-conn", 1), ("random", 2)])

    def test_no_figure_loses_and_a_halt_comes_last(self):
        rows = self.report(LOAD + "COMPARE policy=broken.lua,random capacity=0,9 rank=p99")
        self.assertEqual([(row["policy"], row["capacity"], row["rank"]) for row in rows],
                         [("random", 9, 1), ("random", 0, 2), ("broken.lua", 0, 3), ("broken.lua", 9, 3)])

    def test_it_only_sorts_and_adds_a_last_column(self):
        compare = LOAD + "COMPARE policy=random,least-conn"
        plain, ranked = (list(csv.reader(self.ok(compare + more, "--format", "csv", "--quiet").lines))
                         for more in ("", " rank=p99"))
        self.assertEqual(ranked, [plain[0] + ["rank"], plain[2] + ["1"], plain[1] + ["2"]])

    def test_what_ranks_is_shown(self):
        for more in ("", " show=placed"):
            heading = self.ok(LOAD + "COMPARE policy=random,least-conn rank=p90" + more).lines[0].split()
            self.assertEqual(heading[:2], ["rank", "policy"])
            self.assertIn("p90", heading)

    def test_by_a_class(self):
        script = LOAD.replace("TRAFFIC 2000", "TRAFFIC 2000 class=pay")
        first, second = self.report(script + "COMPARE policy=random,least-conn rank=pay.p99")
        self.assertLess(first["pay.p99"], second["pay.p99"])

    def test_it_needs_a_figure(self):
        self.fails(LOAD + "COMPARE policy=random,first rank=p9", "unknown figure 'p9'")
        self.fails(LOAD + "COMPARE policy=random,first rank=skipped", "rank=fail_rate,p99")


class Leaderboard(Ranked):
    def test_it_is_the_mean_of_each_scenario_s_own_ranks(self):
        expected = collections.defaultdict(list)
        for number in (1, 2, 3):
            for row in self.report(f"SOURCE course/{number}.lb\n"
                                   f"COMPARE {POLICIES} seed=1,2 rank=fail_rate,p99"):
                expected[row["policy"], row["seed"]].append(row["rank"])
        course = "scenario=course/*.lb"
        for keys in (f"{course} {POLICIES} seed=1,2", f"{POLICIES} {course} seed=1,2",
                     f"{POLICIES} seed=1,2 {course}"):
            rows = self.report(f"COMPARE {keys} rank=fail_rate,p99")
            self.assertEqual({(row["policy"], row["seed"]): list(map(int, row["ranks"].split()))
                              for row in rows}, expected)
            means = [row["mean_rank"] for row in rows]
            self.assertEqual(means, sorted(means))
            for row in rows:
                self.assertAlmostEqual(row["mean_rank"], sum(expected[row["policy"], row["seed"]]) / 3)
                self.assertEqual(row["rank"], means.index(row["mean_rank"]) + 1)
            self.assertEqual([row["policy"] for row in rows if row["error"]], ["broken.lua"] * 2)
            self.assertEqual(rows[-1]["policy"], "broken.lua")

    def test_shown_figures_are_means(self):
        compare = "COMPARE scenario=course/*.lb policy=random,first show=p99"
        own = [row["p99"] for row in self.report(compare) if row["policy"] == "random"]
        board = {row["policy"]: row["p99"] for row in self.report(compare + " rank=p99")}
        self.assertAlmostEqual(board["random"], sum(own) / 3, places=5)

    def test_scenarios_alone_are_ranked_against_each_other(self):
        self.assertEqual(self.ranks("COMPARE scenario=course/*.lb rank=p99", "scenario"),
                         [("course/3.lb", 1), ("course/2.lb", 2), ("course/1.lb", 3)])


class Course(Case):
    RACE = f"COMPARE scenario={TOP}/man/examples/course/*.lb policy="

    def test_always_server_0_comes_last_everywhere(self):
        self.write("zero.lua", "function pick() return 0 end")
        for policy in ("zero.lua", "first"):
            rows = self.report(f"{self.RACE}round-robin,least-conn,peak-ewma,{policy} rank=fail_rate,p99")
            self.assertEqual((rows[-1]["policy"], rows[-1]["ranks"]), (policy, "4 4 4 4 4 4"))

    def test_notes_count_the_rows_and_leave_the_table_on_the_screen(self):
        for name, body in (("a", "return 0"), ("b", "return nobody()"), ("c", "error('no')")):
            self.write(name + ".lua", f"function pick() {body} end")
        race = self.RACE + "round-robin,least-conn,first,?.lua rank=fail_rate,p99"
        result = self.ok(race)
        having = sum("queues-grow" in row["findings"] for row in self.report(race))
        self.assertIn(f"[queues-grow] the queues grow without bound in {having} of 6 rows\n", result.err)
        self.assertEqual(result.findings(), ["collapsed", "queues-grow", "not-steady", "same-ties", "halted", "halted"])
        self.assertEqual(result.err.count("scenario="), 1)


if __name__ == "__main__":
    unittest.main()
