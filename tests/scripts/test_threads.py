"""What runs on a second core gives the bytes that one core gives. CI runs this under ThreadSanitizer too."""
import gzip
import os
import random
import signal
import subprocess
import unittest

from harness import LBSH, Case, Result

LONG = 40_000  # lines; a thread starts after 16,384


def requests(count, seed=1):
    """Mostly plain lines, among all the kinds that the second thread leaves to the first."""
    rng = random.Random(seed)
    odd = ("# a comment", "", "SHUTDOWN 1", "CONNECT,k{n},o1", "  connect\tt{n}  o2 ", "CONNECT d{n} o3 for=1s",
           "CONNECT {long}{n} o{long}", "CONNECT é{n} ö", "DISCONNECT nobody # gone", "CONNECT {uuid}{n} {uuid}")
    return [rng.choice(odd).format(n=n, long="x" * 200, uuid="y" * 36) if rng.random() < 0.02
            else f"CONNECT c{n} o{rng.randrange(300)}" if n % 2 else f"DISCONNECT c{n - rng.randrange(1, 200, 2)}"
            for n in range(count)]


def haproxy_lines(count):
    rng = random.Random(2)
    timed = sorted((10 * n + (ms := rng.randrange(1, 900)), 10 * n, ms) for n in range(count))
    return [f"192.0.2.{start % 7}:{4000 + start % 900} [04/Mar/2026:10:{start // 60000:02}:{start // 1000 % 60:02}."
            f'{start % 1000:03}] www app/s{start // 10 % 4} 0/0/0/{ms}/{ms} 200 9 - - ---- 1/1/1/1/0 0/0 '
            f'"GET /{start % 50} HTTP/1.1"' for _, start, ms in timed]


def text(lines, end="\n"):
    return end.join(lines) + end


@unittest.skipUnless(hasattr(os, "sched_setaffinity") and len(os.sched_getaffinity(0)) > 1, "needs two cores")
class TwoCores(Case):
    def both(self, *arguments, stdin=b"", status=0):
        one = {min(os.sched_getaffinity(0))}
        alone = Result(subprocess.run([LBSH, *arguments], input=stdin, capture_output=True, cwd=self.folder, env=self.env,
                                      timeout=200, check=False, preexec_fn=lambda: os.sched_setaffinity(0, one)))
        helped = self.lbsh(*arguments, stdin=stdin)
        self.assertEqual((helped.status, helped.err), (status, alone.err))
        self.assertTrue(helped.raw == alone.raw)
        return helped

    def start(self):
        # A job in the background hands down an ignored SIGINT, which lbsh would respect.
        process = subprocess.Popen([LBSH], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   env=self.env, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.communicate, timeout=100)
        self.addCleanup(process.kill)
        process.stdin.write("DISCONNECT nobody\n" * LONG)
        return process

    def answer(self, process, line):
        process.stdin.write(line + "\n")
        process.stdin.flush()
        return process.stdout.readline()

    def test_a_script_in_every_wrapping(self):
        lines = ["SERVERS 8", *requests(LONG), "SERVERS 3", *requests(2000), "WHY", "STATS"]
        plain = self.both(self.write("a.lb", text(lines)))
        self.assertGreater(len(plain.lines), LONG // 2)
        self.assertEqual(self.both(stdin=text(lines).encode()).lines[:-30], plain.lines[:-30])
        for content in (text(lines, "\r\n").encode(), gzip.compress(text(lines).encode()), text(lines).encode("utf-16"),
                        text(lines)[:-1].encode()):
            self.assertTrue(self.both(self.write("a.lb", content)).raw == plain.raw)

    def test_errors_keep_their_places(self):
        lines = text(requests(LONG)).encode()
        for content, message in ((lines + b"CONNECT a b c\n", f"a.lb:{LONG + 1}:13: "),
                                 (lines + b"CONNECT a\0b\n", f"a.lb:{LONG + 1}:10: a NUL"),
                                 (gzip.compress(lines)[:-20], "cut off")):
            self.assertIn(message, self.both(self.write("a.lb", content), status=2).err)

    def test_a_script_can_end_early(self):
        result = self.both(self.write("a.lb", text([*requests(LONG), "ECHO last", "QUIT", *requests(LONG)])))
        self.assertEqual(result.lines[-1], "last")

    def test_a_dialogue_goes_on_after_a_long_start(self):
        process = self.start()
        for n in range(50):
            self.assertEqual(self.answer(process, f"CONNECT c{n} o{n}"), f"c{n} {n % 3}\n")
        self.assertEqual(self.answer(process, "QUIT"), "")
        self.assertEqual(process.wait(timeout=100), 0)

    def test_ctrl_c_ends_the_wait_for_a_pipe(self):
        process = self.start()
        self.assertEqual(self.answer(process, "CONNECT c o"), "c 0\n")
        for _ in range(100):
            process.send_signal(signal.SIGINT)
            try:
                process.wait(timeout=1)
                break
            except subprocess.TimeoutExpired:
                pass
        self.assertIn(process.returncode, (130, -signal.SIGINT))

    def test_a_log(self):
        lines = haproxy_lines(LONG)
        lines[30_000:30_000] = ["Server app/s1 is UP, reason: fine", lines[29_999][:58], "",
                                lines[29_999].replace("GET /", "GET /" + "z" * 70_000)]
        self.write("a.log", text(lines))
        self.write("b.log", gzip.compress(text("Mar  4 10:00:00 lb haproxy[1]: " + line for line in lines).encode()))
        self.write("c.csv", text(["start,duration", *(f"{n / 100},{n % 7}" for n in range(LONG))]))
        for line in ("REPLAY a.log object=client", "FIT a.log", "REPLAY b.log object=path", "REPLAY c.csv",
                     r"REPLAY a.log pattern='\[(?<start>\S+)\].*/(?<duration_ms>\d+) 200(?<object>x)?'"):
            result = self.both("-c", line, "-c", "STATS all", "-c", "LIST")
            self.assertIn(f"note: {LONG + ('.log' in line)} requests, span 400s", result.err)
        self.assertIn("another format, at line 30002", self.both("-c", "REPLAY a.log").err)

    def test_the_peak_of_a_log_counts_what_lasts_from_half_to_half(self):
        rows = [f"{n},{LONG if n < 10 else 0.5}" for n in range(LONG)] + [f"{LONG - 5},1"] * 5
        self.write("a.csv", text(["start,duration", *reversed(rows)]))
        self.assertIn("peak concurrency 16", self.both("-c", "REPLAY a.csv").err)

    def test_searches(self):
        script = "SERVERS 8\nSET workers=2 timeout=5s retries=1\nTRAFFIC 20000 rate=100 duration=exp(100ms)\n"
        result = self.both(stdin=(script + "COMPARE policy=random,least-conn runs=2\nSIZE p99=1\nMAX rate p99=2\n"
                                  "SERVERS 2\nTRAFFIC 300 rate=5 duration=exp(100ms)\nAUDIT").encode())
        self.assertIn("the fewest that will do", result.out)


if __name__ == "__main__":
    unittest.main()
