"""Known results for the whole request path: by theory, by other simulations, and from real programs."""
import csv
import itertools
import unittest

from harness import TOP, Case


def read_table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class Known(Case):
    SOLVED = {"queue", "queue-limit", "queue-timeout", "sharing", "clients", "retries", "hedge"}

    def test_every_row(self):
        rows = read_table(TOP / "tests" / "scripts" / "known.tsv")
        self.assertLessEqual(self.SOLVED, {row["name"] for row in rows})
        for script, checks in itertools.groupby(rows, lambda row: row["script"]):
            figures = self.stats(script.replace("; ", "\n"))
            for row in checks:
                with self.subTest(script, figure=row["figure"]):
                    value, tolerance = float(row["value"]), row["tolerance"]
                    delta = value * float(tolerance[:-1]) / 100 if "%" in tolerance else float(tolerance)
                    self.assertAlmostEqual(figures[row["figure"]], value, delta=delta)
                    exact = figures.get(row["figure"] + "_theory")
                    if exact is not None or row["name"] in self.SOLVED:
                        self.assertAlmostEqual(exact, value, delta=value * 1e-5)

    def test_each_exact_value_is_close_to_the_measured_one(self):
        for script in (
                "SERVERS 3 2; SET queue=4; TRAFFIC 400000 rate=5 duration=exp(1)",
                "SERVERS 3 2; SET queue=unlimited queue-timeout=1; TRAFFIC 400000 rate=8 duration=exp(1)",
                "SERVERS 3 2; SET queue=unlimited queue-timeout=1; TRAFFIC 400000 rate=5 duration=exp(1)",
                "SERVERS 1; SET workers=3 discipline=sharing; TRAFFIC 400000 rate=2 duration=uniform(0,2)",
                "SERVERS 1; SET workers=1 discipline=lifo; TRAFFIC 400000 rate=0.5 duration=exp(1)",
                "SERVERS 1; SERVER 0 workers=1 speed=2; TRAFFIC 400000 rate=1 duration=exp(1)",
                "SERVERS 1; SET workers=2; TRAFFIC 400000 clients=6 think=3 duration=exp(1)",
                "SERVERS 4; SET policy=random retries=1 retry-elsewhere=off; FAULT 0-1 errors=80%; "
                "TRAFFIC 400000 rate=5 duration=1"):
            figures = self.stats(script.replace("; ", "\n"))
            solved = [name for name in figures if name.endswith("_theory")]
            self.assertTrue(solved, script)
            for name in solved:
                with self.subTest(script, figure=name):
                    self.assertAlmostEqual(figures[name.removesuffix("_theory")], figures[name],
                                           delta=0.05 * figures[name])

    def test_theory_is_silent_where_it_does_not_hold(self):
        pool = "SERVERS 10 1\n{}\nTRAFFIC 2000 rate=8 duration=exp(1)"
        self.assertIn("theory", self.stats(pool.format("")))
        for line in ("FAULT 0 crash", "FAULT 0 slow=2", "FAULT 0 errors=10%", "AT 9 FAULT 0 hang for=1",
                     "SET timeout=1", "SET retries=1", "SET hedge=1", "SET balancers=2",
                     "SET queue=3 queue-timeout=1", "SERVER 0 backup=on", "AT 9 SET queue=5",
                     "AT 0 TRAFFIC 500 rate=1 duration=1"):
            with self.subTest(line):
                self.assertNotIn("theory", self.stats(pool.format(line)))


class Timed(Case):
    def test_the_real_runs(self):
        folders = sorted(path.parent for path in (TOP / "tests" / "timed").glob("*/real.tsv"))
        self.assertEqual(len(folders), 8)
        for folder in folders:
            result = self.ok("", "--format", "json", folder / "balancer.lb", folder / "world.lb",
                             "-c", "STATS", "-c", "STATS servers")
            (figures,), servers = result.json()
            for real in read_table(folder / "real.tsv"):
                with self.subTest(folder.name, run=real["run"]):
                    for name, share in (("requests", 0), ("mean_time", 0.05), ("p99", 0.1), ("failed", 0.3)):
                        self.assertAlmostEqual(figures[name], float(real[name]),
                                               delta=share * float(real[name]), msg=name)
                    for server, tries in zip(servers, real["tries"].split(), strict=True):
                        self.assertAlmostEqual(server["tries"], int(tries),
                                               delta=0.03 * figures["requests"])


if __name__ == "__main__":
    unittest.main()
