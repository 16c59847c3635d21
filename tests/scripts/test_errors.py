"""Bad input, limits and failing surroundings: each gets one clear error, and changes nothing."""
import gzip
import os
import resource
import signal
import subprocess
import unittest

from harness import LBSH, Case

MIB = 1 << 20

# The script, with / for a line end; the error's line and column; a part of its message.
HEADER_FAULTS = [
    ("3/2 1/6/CONNECT a b", "2:3", "2 capacities for 3 servers"),
    ("3/2 1/6/CONNECT a b", "2:3", "the 6 on line 3 is Q"),
    ("3/2 1/CONNECT a b", "2:3", "2 capacities for 3 servers"),
    ("3/2 1 2 4/1/CONNECT a b", "2:7", "4 capacities for 3 servers"),
    ("3/2 -1 2/1", "2:3", "cannot be negative (-1)"),
    ("-3/2/1", "1:1", "cannot be negative (-3)"),
    ("0/0", "1:1", "at least 1, not 0"),
    ("5000001", "1:1", "at most 5000000"),
    ("3/1 2147483648 1/1", "2:3", "at most 2147483647"),
    ("3/99999999999999999999/1", "2:1", "too large"),
    ("3/1 2.5 1/1", "2:3", "a capacity must be a whole number"),
    ("3/1 5m 1/1", "2:3", "a capacity must be a whole number"),
    ("3/1 1 1/1.5", "3:1", "the number of requests must be a whole number"),
    ("3/1 x 1/1", "2:3", "expected a number, not 'x'"),
    ("3/1 1x 1/1", "2:3", "'1x' is not a number"),
    ("2/1,000/1/CONNECT a b", "2:1", "the one number 1000 or the 2 numbers 1 and 0"),
    ("2/100,200/1/CONNECT a b", "2:1", "the one number 100200 or the 2 numbers 100 and 200"),
    ("3", "1:1", "capacities and requests are missing"),
    ("3/[2 1 2/STATUS", "2:1", "never closed"),
    ("3/2 1 2]", "2:6", "closes nothing"),
    ("3/2 1 2/CONECT a b", "3:1", "did you mean CONNECT?"),
    ("[2, 1, 2]", "1:2", "starts with the number of servers"),
    ("n = 3/n = 4", "2:5", "the number of servers twice"),
    ("n = 3/load = 4", "2:1", "no value called 'load'"),
    ("q = 5/CONNECT a b", "1:1", "how many servers"),
    ("m = 2, n = 3/CONNECT a b", "1:5", "neither N, a capacity nor Q"),
]

DISPATCH_FAULTS = [
    ("ASSIGN 2", "1:9", "a list in brackets is missing"),
    ("ASSIGN 2 [1,2]", "1:8", "the durations are missing"),
    ("ASSIGN 2 [1,2] [1]", "1:17", "2 arrivals and 1 duration"),
    ("ASSIGN 2 [1,2] [1,2] 4", "1:22", "one argument too many"),
    ("ASSIGN 2 [1] [1] -> [1]", "1:18", "one argument too many"),
    ("ASSIGN 2 [1,2] [1,2", "1:16", "never closed"),
    ("ASSIGN [1,2] [1,2]", "1:1", "how many servers"),
    ("ASSIGN # 2 [1] [1]", "1:1", "how many servers"),
    ("ASSIGN 2 [-1] [1]", "1:11", "cannot be negative"),
    ("ASSIGN 2 [0.0000001] [1]", "1:11", "more than six decimals"),
    ("ASSIGN 2 [4e12] [1]", "1:1", "after the clock's limit"),
    ("ASSIGN 2 [1,000] [1,000]", "1:11", "the one number 1000"),
    ("ASSIGN 2 [1,500, 2,500] [1,200, 3,100]", "1:11", "the one number 1500"),
    ("assignRequests(3, [1,2,...], [1])", "1:24", "expected a number, not '...'"),
    ("assignRequests(3, arrival, burstTime)", "1:19", "gives the arrivals"),
    ("assignRequests(1, [1], [1]); assignRequests(1, [1], [1])", "1:30", "a line of its own"),
    ("3 5/1 2 2 5/5 2 3 1 2", "3:1", "4 arrivals and 5 durations, where m is 5"),
    ("3 2/1 2 3/4 5 6", "3:1", "3 arrivals and 3 durations, where m is 2"),
    ("3 5/1 2 2 5 6", "2:7", "if this is a dispatch problem"),
    ("2/1 0/1 5", "3:1", "if this is a dispatch problem"),
    ("3 3/1 5/2 2/2 3", "3:3", "if this is a dispatch problem"),
]

LIST_FAULTS = [
    ("routeRequests(3, 2)", "1:1", "its requests are missing"),
    ('routeRequests(["CONNECT,a,u"])', "1:1", "how many servers"),
    ('routeRequests(3, 2, 1, ["CONNECT,a,u"])', "1:21", "expected the list"),
    ("routeRequests(3, 2, requests)", "1:21", "gives the requests"),
    ('["STATUS"]', "1:3", "only requests, not STATUS"),
    ('["CONECT a b"]', "1:3", "did you mean CONNECT?"),
    ('["CONNECT a b]', "1:2", "quote is not closed"),
    (r'["CONNECT a \q"]', "1:13", "cannot read the escape"),
    (r'["CONNECT a \u0000"]', "1:13", "cannot read the escape"),
    ("requests = [1]", "1:13", "expected a quoted request"),
    ('requests = [/"CONNECT a"/]', "2:11", "an argument is missing"),
    ('["DISCONNECT a", 5]', "1:18", "expected a quoted request"),
    ('["DISCONNECT a",/"DISCONNECT b"', "1:1", "never closed"),
]

COMMAND_FAULTS = [
    ("CONNECT", "1:8", "an argument is missing"),
    ("CONNECT a b c", "1:13", "'c' is one argument too many"),
    ("CONNECT é ü c", "1:13", "'c' is one argument too many"),
    ("CONNECT,a,u,o", "1:13", "--rules jupyter"),
    ("CONNECT,,o", "1:9", "this field is empty"),
    ("CONNECT,a b,o", "1:9", "white space"),
    ("CONNECT held o", "1:9", "already active"),
    ("CONNECT " + "x" * 1025 + " o", "1:9", "at most 1024 bytes"),
    ("CONNECT a " + "é" * 513, "1:11", "at most 1024 bytes"),
    ("DISCONNECT", "1:11", "an argument is missing"),
    ("SHUTDOWN -1", "1:10", "numbered 0 to 2"),
    ("SHUTDOWN 3", "1:10", "numbered 0 to 2"),
    ("REQUEST -1 5", "1:9", "negative"),
    ("REQUEST 4e12 4e12", "1:9", "clock's limit"),
    ("SERVERS", "1:8", "the number of servers is missing"),
    ("SERVERS 5000001", "1:9", "at most 5000000"),
    ("SERVERS 2 2147483648", "1:11", "at most 2147483647"),
    ("SERVERS 3 1 2", "1:13", "2 capacities for 3 servers"),
    ("SERVERS 3 1 2 3 4", "1:17", "too many capacities"),
    ("SERVERS 2 1,000", "1:11", "the one number 1000 or the 2 numbers 1 and 0"),
    ("SERVERS 2 1,500", "1:11", "the one number 1500 or the 2 numbers 1 and 500"),
    ("SET polcy=first", "1:5", "did you mean policy?"),
    ("capacity=2", "1:1", "write SET capacity="),
    ("failover", "1:1", "did you mean RULES failover?"),
    ("EXPECTED load 0 = 1", "1:1", "did you mean EXPECT?"),
    ("CONECT a b", "1:1", "did you mean CONNECT?"),
    ("frobnicate", "1:1", "unknown command 'frobnicate'"),
]


class Faults(Case):
    SET_UP = ("-c", "CONNECT held x", "--quiet")
    LOOK = ("-c", "STATUS", "-c", "SET")

    def check(self, faults):
        """Each is one error and status 2, and the same state is there afterwards."""
        before = self.ok("", *self.SET_UP, *self.LOOK).out
        for script, place, part in faults:
            with self.subTest(script[:60]):
                text = script.replace("/", "\n") + "\n"
                result = self.fails(text, part, arguments=(*self.SET_UP, "-"))
                self.assertRegex(result.err, rf"\Astdin:{place}: [^\n]*\n\Z")
                # Going on would also run the commands that follow the fault.
                if "/CONNECT" not in script and "/STATUS" not in script and "CONECT" not in script:
                    after = self.fails(text, arguments=("--keep-going", *self.SET_UP, "-",
                                                        *self.LOOK))
                    self.assertEqual(after.out, before)

    def test_headers(self):
        self.check(HEADER_FAULTS)

    def test_dispatch(self):
        self.check(DISPATCH_FAULTS)

    def test_lists(self):
        self.check(LIST_FAULTS)

    def test_commands(self):
        self.check(COMMAND_FAULTS)

    def test_a_bad_header_leaves_the_pool(self):
        result = self.fails("3\n2 1\n6\nCONNECT a x\n", arguments=("--keep-going", "-c",
                                                                   "CONNECT held x", "-"))
        self.assertEqual(result.lines, ["held 0", "a 0"])

    def test_too_few_requests_are_run_first(self):
        for after in ("", "1\n1\n1\nCONNECT c d\n"):
            result = self.fails("2\n1 1\n3\nCONNECT a b\n" + after, "3 requests, but has only 1")
            self.assertEqual(result.out, "a 0\n")

    def test_a_cut_off_dispatch_problem(self):
        for script in ("3 2\n1 2\n", "3\n2\n1\n2\n2\n5\n", "3 2\n"):
            self.assertEqual(self.fails(script, arguments=("--rules", "dispatch")).out, "")

    def test_a_mistyped_command_is_no_title(self):
        result = self.fails("SERVRS 2\n2\n1 1\n1\nCONNECT a b\n", "stdin:1:1:", "SERVERS?")
        self.assertEqual(result.out, "")
        self.fails("policy = first\n2\n1 1\n0\n", "stdin:1:1:", "write SET policy=")

    def test_a_title_needs_a_problem_under_it(self):
        result = self.fails("foo\n\n  bar\nCONNECT a b\n", "stdin:1:1: unknown command 'foo'",
                            "stdin:3:3: unknown command 'bar'", arguments=("--keep-going",))
        self.assertEqual(result.out, "a 0\n")
        self.fails("CONNECT a b\nfoo\n2\n1 1\n0\n", "stdin:2:1: unknown command 'foo'")

    def test_a_text_of_another_kind_is_no_title(self):
        self.fails("lorem ipsum\n" * 100 + "2\n1 1\n0\n", "stdin:1:1: unknown command 'lorem'")

    def test_a_mistyped_command_after_the_expected_output(self):
        self.fails("1\n1\n1\nCONNECT a b\nOutput:\na 0\n\nSTATSU\n", "stdin:8:1: unknown command")

    def test_a_script_stops_at_its_first_error(self):
        result = self.fails("CONNECT a b\nSHUTDOWN 9\nCONNECT c d\n", "stdin:2:10:")
        self.assertEqual(result.out, "a 0\n")


class Files(Case):
    def refuses(self, content, *parts):
        result = self.fails("", *parts, arguments=(self.write("f", content),))
        self.assertEqual(result.err.count("\n"), 1, result.err)
        return result

    def test_missing_file_and_directory(self):
        (self.folder / "d").mkdir()
        self.fails("", "cannot open nowhere", arguments=("nowhere",))
        self.fails("", "cannot read d: it is a directory", arguments=("d",))
        self.fails("SOURCE d", "stdin:1:8: cannot read d: it is a directory")

    @unittest.skipIf(os.geteuid() == 0, "root can read anything")
    def test_unreadable_file(self):
        (self.folder / self.write("f", "STATUS\n")).chmod(0)
        self.fails("", "cannot open f: Permission denied", arguments=("f",))

    def test_nul(self):
        self.assertEqual(self.refuses(b"CONNECT a b\nCONNECT c\0 d\n", "f:2:10:", "NUL").out,
                         "a 0\n")

    def test_binary_files(self):
        self.refuses(b"\x7fELF\x02\x01\x01\0\0\0", "f:1:8:", "binary")
        self.refuses(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "f:3:1:", "binary")

    def test_utf16_without_a_mark(self):
        self.refuses("CONNECT a b\n".encode("utf-16-le"), "f:1:2:", "byte order mark")

    def test_damaged_utf16(self):
        text = "CONNECT a b\nCONNECT c".encode("utf-16")
        self.refuses(text + b"d", "f:2:", "UTF-16")
        self.refuses(text + "\ud800 d\n".encode("utf-16", "surrogatepass")[2:], "f:2:", "UTF-16")

    def test_cut_off_gzip_runs_no_half_line(self):
        whole = gzip.compress(b"CONNECT a b\nCONNECT long-name object\n", 0)
        for length in range(2, len(whole)):
            result = self.refuses(whole[:length], "cut off")
            self.assertTrue("a 0\nlong-name 1\n".startswith(result.out))
            self.assertEqual(b"object\n" in whole[:length], "long-name" in result.out)

    def test_damaged_gzip(self):
        whole = gzip.compress(b"CONNECT a b\n", 0)
        self.refuses(whole.replace(b"a b", b"a c"), "damaged")
        self.refuses(whole + b"CONNECT c d\n", "damaged")

    def test_a_script_that_sources_itself(self):
        self.write("g", "SOURCE ./f\n")
        self.refuses("SOURCE g\n", "g:1:8:", "cannot source itself")


class Limits(Case):
    def test_the_largest_values_are_taken(self):
        name = "x" * 1024
        result = self.ok(f"5000000\n2147483647\n1\nCONNECT {name} {name}\n"
                         "ASSIGN 1 [3999999999999] [1]\n")
        self.assertEqual(result.lines, [name + " 0", "[1]"])

    def test_line_length(self):
        longest = b"#" + b"x" * (64 * MIB - 1)
        self.assertEqual(self.ok(longest + b"\nCONNECT a b\n").out, "a 0\n")
        self.fails(b"\n" + longest + b"x\n", "stdin:2:", "64 MiB")

    def test_line_length_once_unzipped(self):
        self.fails(gzip.compress(b"x" * MIB) * 65, "stdin:1:", "64 MiB")

    def test_source_depth(self):
        for depth in range(1, 33):
            self.write(str(depth), f"SOURCE {depth + 1}\n")
        self.write("33", "CONNECT a b\n")
        self.assertEqual(self.ok("SOURCE 2").out, "a 0\n")
        self.fails("SOURCE 1", "32:1:8:", "32 deep")

    def test_too_many_servers_are_refused_before_the_input_ends(self):
        with subprocess.Popen([LBSH], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as shell:
            shell.stdin.write(b"5000001\n")
            shell.stdin.flush()
            self.assertEqual(shell.wait(60), 2)

    def test_long_problems_in_every_layout(self):
        count = 100000
        ones = ["1"] * count
        times = [str(i) for i in range(count)]
        for script in ("\n".join(["1", str(count), *times, str(count), *ones]),
                       f"1 {count}\n{' '.join(times)}\n{' '.join(ones)}"):
            self.assertEqual(self.ok(script).lines, ones)
        requests = ", ".join(f'"CONNECT {i} {i}"' for i in times)
        log = [f"{i} {i}" for i in times]
        for script in ("\n".join([str(count), *ones, str(count), f"[{requests}]"]),
                       f"requests = [{requests}]\nn = {count}",
                       f"SERVERS {count} {','.join(ones)}\n[{requests}]".replace('"', "")):
            self.assertEqual(self.ok(script).lines, log)

    def test_output_does_not_depend_on_the_hash_seed(self):
        script = "RULES failover\n" + "".join(f"CONNECT c{i} o{i % 40}\n" for i in range(200))
        script += "SHUTDOWN 0\nSHUTDOWN 1\nSTATUS\nSTATUS 2\n"
        self.assertEqual(len({self.ok(script).out for _ in range(5)}), 1)


class Surroundings(Case):
    BIG = "".join(f"CONNECT c{i} o{i}\n" for i in range(100000))

    def run_into(self, output, *arguments, before=None):
        return subprocess.run([LBSH, *arguments], stdin=subprocess.DEVNULL, stdout=output,
                              stderr=subprocess.PIPE, cwd=self.folder, env=self.env, text=True,
                              preexec_fn=before, restore_signals=True, timeout=200, check=False)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_full_disk(self):
        for arguments in (["-c", "CONNECT a b"], [self.write("big", self.BIG)], ["--help"]):
            with open("/dev/full", "wb") as full:
                done = self.run_into(full, *arguments)
            self.assertEqual(done.returncode, 2)
            self.assertRegex(done.stderr, r"\Albsh: cannot write the output: No space[^\n]*\n\Z")

    def test_a_file_that_cannot_be_written_whole_stays_as_it_was(self):
        self.write("kept.lb", "old\n")
        done = self.run_into(subprocess.DEVNULL, self.write("big", self.BIG), "-c",
                             "SAVE kept.lb overwrite=on",
                             before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB)))
        self.assertEqual(done.returncode, 2)
        self.assertIn("kept.lb", done.stderr)
        self.assertEqual((self.folder / "kept.lb").read_text(), "old\n")
        self.assertEqual(sorted(os.listdir(self.folder)), ["big", "kept.lb"])

    def test_closed_pipe(self):
        for action, status in ((signal.SIG_DFL, -signal.SIGPIPE), (signal.SIG_IGN, 0)):
            reader, writer = os.pipe()
            os.close(reader)
            done = self.run_into(writer, self.write("big", self.BIG),
                                 before=lambda action=action: signal.signal(signal.SIGPIPE, action))
            os.close(writer)
            self.assertEqual(done.stderr, "")
            self.assertIn(done.returncode, (0, status))


class Escaping(Case):
    ID = b"a\x1b[2J\x07\x9b\xc2\x9b\xe2\x80\xae"
    SHOWN = r"a\x1b[2J\x07\x9b\xc2\x9b\xe2\x80\xae"

    def assert_tame(self, text):
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ufffd]")

    def test_the_log_on_a_pipe_is_byte_for_byte(self):
        self.assertEqual(self.ok(b"CONNECT " + self.ID + b" o\n").raw, self.ID + b" 0\n")

    def test_messages(self):
        for script in (b"@", b"CONNECT a b @", b"CONNECT @ b\nCONNECT @ b", b"SHUTDOWN @",
                       b"SET @=1", b"SET policy=@", b"SOURCE @", b"RULES @", b"HELP @", b"WHY @",
                       b"SERVERS @", b'["@"]', b"@\n3\n1 1\n0", b"ASSIGN 1 ['@'] [1]"):
            with self.subTest(script):
                result = self.fails(script.replace(b"@", self.ID), self.SHOWN)
                self.assert_tame(result.err)

    def test_reports(self):
        script = b"CONNECT @ @\nSTATUS\nSTATUS 0\nWHY\nUNDO\nECHO @\n".replace(b"@", self.ID)
        for form in ("text", "csv", "json"):
            result = self.ok(script, "--quiet", "--format", form)
            self.assertIn("x1b", result.out)
            self.assert_tame(result.out.replace("\r\n", "\n") + result.err)

    def test_file_names(self):
        name = self.write("a\x1b[2J\nb", "oops\n")
        self.assert_tame(self.fails("", r"a\x1b[2J\x0ab:1:1:", arguments=(name,)).err)

    def test_the_log_on_a_terminal(self):
        screen, terminal = os.openpty()
        done = subprocess.run([LBSH], input=b"CONNECT " + self.ID + b" o\n", stdout=terminal,
                              env=self.env, timeout=200, check=False)
        self.assertEqual(done.returncode, 0)
        self.assertEqual(os.read(screen, 999).decode().rstrip(), self.SHOWN + " 0")
        os.close(screen)
        os.close(terminal)


if __name__ == "__main__":
    unittest.main()
