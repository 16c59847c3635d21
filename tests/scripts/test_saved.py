"""A script saved by an earlier version gives what it gave then. Add files here; change none."""
import unittest

from harness import TOP, Case


class Saved(Case):
    def test_version_0_1(self):
        script = (TOP / "tests" / "scripts" / "saved-0.1.lb").read_text()
        self.assertEqual(self.ok(script).lines, ["c1 3", "c2 0"])
        servers = self.report(script + "STATS servers")
        self.assertEqual([(row["placed"], row["load"]) for row in servers],
                         [(662, 36), (870, 4), (513, 36), (676, 31), (651, 5)])
        self.assertEqual(self.stats(script)["max_time"], 20.227605)

    def test_version_0_2(self):
        script = (TOP / "tests" / "scripts" / "saved-0.2.lb").read_text()
        self.assertEqual(self.ok(script).lines, ["c1 1"])
        self.assertEqual([(row["tries"], row["failed"]) for row in self.report(script + "STATS servers")],
                         [(558, 12), (990, 5), (532, 1), (508, 2), (534, 0), (0, 0), (116, 0)])
        stats = self.stats(script)
        self.assertEqual((stats["requests"], stats["max_time"]), (2909, 1.8042))

    def test_version_0_3(self):
        script = f'SOURCE "{TOP}/tests/scripts/saved-0.3.lb"\n'
        self.assertEqual([(row["tries"], row["failed"]) for row in self.report(script + "STATS servers")],
                         [(792, 1), (940, 0), (975, 237), (858, 30), (261, 0), (281, 0), (216, 0), (222, 0)])
        stats = self.stats(script)
        self.assertEqual((stats["requests"], stats["failed"], stats["max_time"]), (4890, 613, 4.034596))

    def test_a_fitted_log_of_version_0_2(self):
        script = f'SOURCE "{TOP}/tests/scripts/saved-0.2-fit.lb"\n'
        servers = self.report(script + "STATS servers")
        for row, placed in zip(servers, (574, 583, 588, 245), strict=True):
            self.assertAlmostEqual(row["placed"], placed, delta=placed * 0.02)
        stats = self.stats(script)
        for name, value in (("max_time", 2.342183), ("mean_time", 0.261254), ("p99", 1.138688)):
            self.assertAlmostEqual(stats[name], value, delta=value * 0.01)

    def test_a_fitted_log_of_version_0_3(self):
        stats = self.stats(f'SOURCE "{TOP}/tests/scripts/saved-0.3-fit.lb"\n')
        self.assertEqual((stats["failed"], stats["max_time"], round(stats["mean_time"], 6)), (282, 1.986839, 0.1733))


if __name__ == "__main__":
    unittest.main()
