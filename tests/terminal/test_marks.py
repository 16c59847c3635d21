"""RERUN at a terminal."""
import unittest

from terminal import CTRL_C, TerminalCase


class Rerun(TerminalCase):
    def test_it_marks_what_changed(self):
        terminal = self.shell()
        for line in ("SERVERS 2 1", "CONNECT a x", "CONNECT b y", "CONNECT c z"):
            terminal.run(line)
        self.assertEqual(terminal.run("RERUN capacity=2 policy=first").splitlines(),
                         ["a 0", "b 0", "  ^ changed: was server 1",
                          "c 1", "  ^ changed: was rejected"])
        self.assertNotIn("changed", terminal.run("RERUN first-server=1"))
        self.leave(terminal)

    def test_ctrl_c_changes_nothing(self):
        terminal = self.shell()
        terminal.run("TRAFFIC for=1000h rate=0.001 duration=1")
        before = terminal.run("STATS")
        terminal.send("RERUN rate=100000\r")
        terminal.expect(r"\d+%")  # the progress line, so the work has begun
        self.assertIn("interrupted", terminal.press(CTRL_C))
        self.assertEqual(terminal.run("STATS"), before)
        self.assertIn("undid TRAFFIC", terminal.run("UNDO"))
        self.leave(terminal)


if __name__ == "__main__":
    unittest.main()
