"""Runs what the README, the manual and HELP show, and checks the manual's hand-written lists.

A transcript is a block whose first line starts with a prompt. After `$ ` come commands for /bin/sh,
with both outputs merged; `$ cat FILE` makes the file that it shows. After lbsh's own prompt come
lines typed at a terminal of 72 columns. All run in a copy of man/examples.
"""
import fcntl
import gzip
import os
import pty
import re
import select
import shlex
import shutil
import struct
import subprocess
import termios
import unittest

from harness import LBSH, TOP, Case

EXAMPLES = TOP / "man" / "examples"
PROMPT = r"[a-z]+\*?> "
CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
BOOTSTRAP = re.compile(r"^\./bootstrap (\w+)([^#\n]*)", re.M)


def read(name):
    return (TOP / name).read_text(encoding="utf-8")


def blocks(name):
    if name.endswith(".md"):
        return re.findall(r"^```\w*\n(.*?)^```$", read(name), re.M | re.S)
    return [block.replace("\\&", "").replace("\\e", "\\")
            for block in re.findall(r"^\.EX\n(.*?)^\.EE$", read(name), re.M | re.S)]


def section(name, title):
    return re.search(rf"^\.SH {title}\n(.*?)^\.SH ", read(name), re.M | re.S).group(1)


def words(text):
    return set(re.findall(r"[\w-]+=?", re.sub(r"\\f\w", " ", text)))


def trimmed(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


class DocsCase(Case):
    def start_afresh(self):
        """A new folder with the examples in it, and lbsh on the PATH."""
        self.setUp()
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.folder):
            os.chmod(folder, 0o700)  # distcheck's sources are read-only
        (self.folder / "bin").mkdir()
        (self.folder / "bin" / "lbsh").symlink_to(LBSH)
        self.env["PATH"] = f"{self.folder / 'bin'}{os.pathsep}{self.env['PATH']}"

    def at_shell(self, block):
        shown = ""
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            if re.fullmatch(r"cat \S+", command):
                self.write(command.split()[1], output)
            done = subprocess.run(command, shell=True, cwd=self.folder, env=self.env, timeout=200,
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, encoding="utf-8", check=False)
            self.assertEqual(done.returncode, 0, done.stdout)
            shown += f"$ {command}\n{done.stdout}"
        return shown

    def until_prompt(self, terminal):
        """What the terminal shows up to the next prompt, that included."""
        raw = b""
        while True:
            self.assertTrue(select.select([terminal], [], [], 200)[0], raw)
            raw += os.read(terminal, 65536)
            shown = CONTROL.sub("", raw.decode(errors="replace"))
            if re.search(rf"\n{PROMPT}\Z", shown):
                # A slow machine shows progress, which is then wiped.
                return re.sub(r"(working: .{4} \(Ctrl-C stops\))+ {32}", "", shown)

    def at_prompt(self, block):
        terminal, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 72, 0, 0))
        env = {**self.env, "NO_COLOR": "1", "LC_ALL": "C" if block.isascii() else "C.UTF-8"}
        with subprocess.Popen([LBSH], stdin=device, stdout=device, stderr=device, cwd=self.folder,
                              env=env, start_new_session=True) as shell:
            os.close(device)
            try:
                shown = self.until_prompt(terminal).rpartition("\n")[2]
                for line in re.findall(rf"^{PROMPT}(.*)", block, re.M):
                    os.write(terminal, line.encode() + b"\n")
                    shown += self.until_prompt(terminal)
                os.write(terminal, b"QUIT\n")
                self.assertEqual(shell.wait(200), 0, shown)
            finally:
                shell.kill()
                os.close(terminal)
        return shown.rpartition("\n")[0] + "\n"

    def replayed(self, transcript):
        self.start_afresh()
        if transcript.startswith("$ "):
            return self.at_shell(transcript)
        self.assertRegex(transcript, rf"\A{PROMPT}")
        return self.at_prompt(transcript)

    def help(self, topic=""):
        return self.ok(f"HELP {topic}").out

    def commands(self):
        listed = re.findall(r"^  .*", self.help(), re.M)
        names = set(re.findall(r"\b[A-Z]{2,}\b", "\n".join(listed)))
        self.assertLessEqual({"CONNECT", "REPLAY", "QUIT"}, names)
        return sorted(names)

    def settings(self):
        rows = self.report("SET proxy=haproxy\nSET")  # which reads all the proxies' settings
        return {row["setting"]: row["value"] for row in rows} | {"format": "text", "proxy": "off"}

    def policies(self):
        names = re.findall(r"^([a-z-]+): ", self.help("policy"), re.M)
        self.assertIn("least-conn", names)
        return names


class Examples(DocsCase):
    def check_transcripts(self, name):
        transcripts = [block for block in blocks(name) if not block.startswith("./bootstrap")]
        self.assertTrue(transcripts)
        for transcript in transcripts:
            with self.subTest(transcript.splitlines()[0]):
                if transcript.startswith("IMPORT"):  # from an example, which is run below
                    self.assertLessEqual(set(transcript.splitlines()),
                                         set(read("man/examples/incident/incident.lb").splitlines()))
                elif transcript.rstrip().endswith("\n..."):  # the rest is left out
                    shown = trimmed(transcript.rstrip()[:-3])
                    self.assertEqual(shown, trimmed(self.replayed(transcript))[:len(shown)])
                else:
                    self.assertEqual(trimmed(transcript), trimmed(self.replayed(transcript)))

    def test_readme(self):
        self.check_transcripts("README.md")

    def test_reference(self):
        self.check_transcripts("man/lbsh.1")

    def test_concepts(self):
        self.check_transcripts("man/lbsh.7")

    def test_logs_and_configurations(self):
        self.check_transcripts("man/lbsh-import.7")

    def test_proxies(self):
        self.check_transcripts("man/lbsh-proxies.7")

    def test_lua(self):
        self.check_transcripts("man/lbsh-lua.7")

    def test_checking(self):
        self.check_transcripts("man/lbsh-check.7")

    def test_the_readme_runs_bootstrap_rightly(self):
        calls = BOOTSTRAP.findall(read("README.md"))
        self.assertLessEqual({"run", "test"}, {action for action, _ in calls})
        for action, arguments in calls:
            self.assertIn(f"\n{action})\n", read("bootstrap"))
            if action == "run":
                self.start_afresh()
                self.ok("", *shlex.split(arguments.replace("man/examples/", "")))

    def test_the_readme_links_to_files_that_exist(self):
        links = re.findall(r"\]\(([^):#]+)\)", read("README.md"))
        self.assertTrue(links)
        self.assertEqual([link for link in links if not (TOP / link).exists()], [])

    def test_scripts_run_and_draw_the_pictures_beside_them(self):
        for script in sorted([*EXAMPLES.glob("*.lb"), *EXAMPLES.glob("incident/*.lb")]):
            with self.subTest(script.name):
                self.assertNotIn("warning:", self.ok("", script).err)
        drawn = {path.name: path.read_bytes() for path in self.folder.glob("*.svg")}
        kept = {path.name: path.read_bytes() for path in EXAMPLES.rglob("*.svg")}
        self.assertTrue(kept)
        self.assertTrue(drawn == kept, "run the scripts in man/examples to draw them again")

    def test_help_fits_a_screen_and_names_the_page_for_more(self):
        for command in self.commands():
            self.assertLessEqual(len(self.help(command).splitlines()), 32, command)
        for topic, page in (("COMPARE", "lbsh(1)"), ("REPLAY", "lbsh-import(7)"),
                            ("CHECK", "lbsh-check(7)")):
            self.assertIn(page, self.help(topic))

    def test_help_examples(self):
        for topic in self.commands() + list(self.settings()) + self.policies():
            examples = re.findall(r"^Example:\n((?:  .*\n)+)", self.help(topic), re.M)
            self.assertTrue(examples, topic)
            for example in examples:
                with self.subTest(topic):
                    self.setUp()
                    for log in re.findall(r"(?:REPLAY|FIT) (\S+)", example):
                        self.write(log, gzip.compress((EXAMPLES / "access.log").read_bytes()))
                    for config in re.findall(r"IMPORT (\S+)", example):
                        self.write(config, (TOP / "tests/configs/shop.cfg").read_bytes())
                    result = self.lbsh(*(word for line in example.splitlines()
                                         for word in ("-c", line)))
                    if topic == "LIVE":  # which only a file can hold without a terminal
                        result = self.lbsh(self.write("live.lb", example))
                    # CHECK's example judges a starter that nobody has filled in.
                    self.assertEqual(result.status, int("CHECK" in example), result.err)


class Coverage(DocsCase):
    def test_options(self):
        options = set(re.findall(r"^  (--?[a-z-]+)", self.lbsh("--help").out, re.M))
        tags = re.findall(r"^\.TP\n(.*)", section("man/lbsh.1", "OPTIONS"), re.M)
        self.assertEqual(options, set(re.findall(r" (--?[a-z-]+)", "\n".join(tags))))

    def test_settings_and_their_defaults(self):
        described = re.findall(r"^\.TP\n\.BR (\S+) =([^|\s]+)", section("man/lbsh.1", "SETTINGS"),
                               re.M)
        self.assertEqual(dict(described), self.settings())

    def test_rule_sets(self):
        heading, *rows = [line.split("\t")
                          for line in section("man/lbsh.7", "RULE SETS").splitlines()
                          if "\t" in line]
        self.assertEqual(heading[1:], [row["rules"] for row in self.report("RULES")])
        for column, rules in enumerate(heading[1:], 1):
            values = {row["setting"]: row["value"] for row in self.report("SET", "--rules", rules)}
            self.assertEqual({row[0]: row[column] for row in rows},
                             {row[0]: values[row[0]] for row in rows})

    def test_columns(self):
        table = re.sub(r"T\{(.*?)T\}", lambda cell: cell[1].replace("\n", " "),
                       section("man/lbsh.1", "OUTPUT"), flags=re.S)
        described = dict(re.findall(r"^(.+)\t(.+)", table, re.M))
        scenario = "SET policy=ring\nCONNECT c1 o1\nAT 1 DOWN 0\n"
        for report in ("STATS servers", "STATUS", "WHY", "KEYS", "AT", "SET", "RULES", "LEVELS"):
            self.assertLessEqual(set(self.report(scenario + report)[0]), words(described[report]))


if __name__ == "__main__":
    unittest.main()
