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


if __name__ == "__main__":
    unittest.main()
