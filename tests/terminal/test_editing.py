"""Tab and the history, through readline."""
import unittest

from terminal import CTRL_C, CTRL_U, UP, TerminalCase

HISTORY = ".local/state/lbsh/history"


class Completion(TerminalCase):
    def completed(self, shell, keys):
        """The line that these keys leave: readline comments it out, and the history keeps it."""
        shell.run(keys + "|\x01#")
        return (self.folder / HISTORY).read_text().splitlines()[-1][1:-1]

    def check(self, shell, *cases):
        for keys, line in cases:
            with self.subTest(keys):
                self.assertEqual(self.completed(shell, keys), line)

    def test_words_of_the_language(self):
        self.write("stray.txt", "")
        shell = self.shell("-i", "-c", "CONNECT alice@x=1,2 doc;7", "-c", "SERVER 1 name=web")
        self.check(
            shell,
            ("conn\t", "connect "),
            ("DISC\t\t", "DISCONNECT alice@x=1,2 "),
            ("why alice@x=1,\t", "why alice@x=1,2 "),
            ("CONNECT b \t", "CONNECT b doc;7 "),
            ("CONNECT,b,d\t", "CONNECT,b,doc;7"),
            ("CONNECT st\t", "CONNECT st"),
            ("set pol\ttw\t", "set policy=two-choices "),
            ("COMPARE policy=first,rou\t", "COMPARE policy=first,round-robin "),
            ("TRAFFIC 9 dur\tex\t", "TRAFFIC 9 duration=exp("),
            ("AT +5m dr\tw\t", "AT +5m drain web "),
            ("STATUS # w\t", "STATUS # w"),
            ("ECHO st\t", "ECHO st"),
        )

    def test_file_names(self):
        for name in ("my file.lb", "old logs/a b.csv", "it's.lb", "mine.py", "k=v.lb", "tour.lb"):
            self.write(name, "ECHO found\n")
        shell = self.shell()
        self.check(
            shell,
            ("SOURCE my\t", 'SOURCE "my file.lb" '),
            ('OPEN "my f\t', 'OPEN "my file.lb" '),
            ("REPLAY ol\t\t", 'REPLAY "old logs/a b.csv" '),
            ("STATS to=ol\t\t", 'STATS to="old logs/a b.csv" '),
            ("SOURCE k=\t", "SOURCE k=v.lb "),
            ("SOURCE ~/to\t", "SOURCE ~/tour.lb "),
            ("LESSON t\t", "LESSON tour.lb "),
            ('CHECK "python3 mi\t', 'CHECK "python3 mine.py'),
            ("SOURCE tour.lb m\t", "SOURCE tour.lb m"),
        )
        for keys in ("SOURCE it\t", "SOURCE ~/my\t"):
            self.assertEqual(shell.run(keys), "found\n")

    def test_a_long_list_is_cut_to_the_screen(self):
        shell = self.shell("-i", "-c", "SERVERS 5000")
        shell.send("DOWN \t\t")
        self.assertLess(shell.expect("and more").count("\n"), 24)
        shell.expect("DOWN ")
        self.assertEqual(shell.run(CTRL_U + "ECHO back"), "back\n")


class History(TerminalCase):
    def test_it_lasts_under_xdg_state_home(self):
        state = str(self.folder / "deep" / "state")
        shell = self.shell(XDG_STATE_HOME=state)
        for line in ("#1", "ECHO kept", "ECHO kept", ""):
            shell.run(line)
        shell.type("ECHO cancelled")
        shell.press(CTRL_C)
        self.leave(shell)
        self.assertEqual((self.folder / "deep/state/lbsh/history").read_text(), "#1\nECHO kept\n")
        self.assertEqual(self.shell(XDG_STATE_HOME=state).run(UP), "kept\n")

    def test_a_relative_xdg_state_home_is_ignored(self):
        planted = self.folder / self.write("state/lbsh/history", "ECHO planted\n")
        self.write(HISTORY, "ECHO own\n")
        shell = self.shell(XDG_STATE_HOME="state")
        self.assertEqual(shell.run(UP), "own\n")
        shell.run("ECHO new")
        self.leave(shell)
        self.assertEqual((self.folder / HISTORY).read_text(), "ECHO own\nECHO new\n")
        self.assertEqual(planted.read_text(), "ECHO planted\n")

    def test_two_shells_both_keep_theirs(self):
        one, two = self.shell(), self.shell()
        one.run("ECHO a")
        two.run("ECHO b")
        one.run("ECHO c")
        self.leave(two)
        self.leave(one)
        self.assertEqual((self.folder / HISTORY).read_text(), "ECHO a\nECHO b\nECHO c\n")

    def test_a_paste_is_recalled_line_by_line(self):
        shell = self.shell()
        shell.paste("ECHO one\nECHO two\n")
        self.assertEqual(shell.run(UP + UP), "one\n")

    def test_an_unwritable_file_costs_one_warning(self):
        shell = self.shell(XDG_STATE_HOME=str(self.folder / self.write("not a folder", "")))
        shell.run("ECHO a")
        shell.run("ECHO b")
        self.assertEqual(shell.run(UP + UP), "a\n")
        self.leave(shell)
        self.assertEqual(shell.raw.count("warning"), 1)

    def test_a_damaged_line_costs_only_itself(self):
        self.write(HISTORY, b"\xff\xfe\0\0\nECHO whole\n")
        self.assertEqual(self.shell().run(UP), "whole\n")

    def test_a_long_file_is_shortened_while_another_shell_is_open(self):
        first = self.shell()
        self.write(HISTORY, "".join(f"ECHO {n}\n" for n in range(20001)))
        self.assertEqual(self.shell().run(UP), "20000\n")
        first.run("ECHO last")
        lines = (self.folder / HISTORY).read_text().splitlines()
        self.assertEqual((len(lines), lines[-2:]), (10001, ["ECHO 20000", "ECHO last"]))


if __name__ == "__main__":
    unittest.main()
