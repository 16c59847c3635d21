#!/usr/bin/env python3
"""Runs lbsh beside its baselines, and prints ratios. README.md has the method."""
import argparse
import hashlib
import os
import resource
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import instructions
import live

HERE = Path(__file__).resolve().parent
FIVE_SHAPES = ["mixed", "small", "uuids", "one-level", "level-gap"]
PACKAGES = ["g++", "pkg-config", "libabsl-dev", "python3-simpy3", "sqlite3", "time", "valgrind"]
MIB = 1024
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
FEATURES = {
    "sharing": "SET workers=1 discipline=sharing",
    "a queue": "SET capacity=1 queue=unlimited queue-timeout=5",
    "hedges": "SET workers=1 hedge=2 abandoned=cancel",
    "stale balancers": "SET balancers={tenth} stale=1 policy=two-choices",
    "ejection and retries": "SET eject=2 retries=2; FAULT 1-{tenth} errors=50%",
    "checks and panic": "SET health=1 panic=95%; FAULT 1-{tenth} errors=50%",
    "slow start in a rollout": "SET policy=haproxy-roundrobin slow-start=10; ROLLOUT every=1 down=1 surge=2",
    "backups": "SET capacity=1; SERVER 1-{tenth} backup=on",
    "ejection, static-rr": "SET policy=haproxy-static-rr eject=2; FAULT 1-{tenth} errors=50%",
    "slow start, nginx": "SET policy=nginx-least-conn slow-start=10; ROLLOUT every=1 down=1",
    "HAProxy's rules": "SET proxy=haproxy policy=haproxy-leastconn capacity=2 queue=unlimited timeout=5 retries=2 "
                       "health=2; FAULT 1-{tenth} errors=50%",
    "nginx's rules": "SET proxy=nginx policy=nginx-round-robin timeout=5 retries=2 eject=1; FAULT 1-{tenth} crash",
    "autoscaling": "SET workers=1 cold-start=10; AUTOSCALE target=50% max={double} boot=30 hold=1m",
    "priorities": "SET capacity=1 queue={tenth}; AT 0 TRAFFIC for=25m rate={tenth} duration=exp(4) class=a priority=1",
    "a rate limit": "SET rate-limit={tenth} balancers=5",
}
# Each has a size that it usually has, which {n} stands for.
STUDIES = {
    "AUDIT, servers": (10, "SERVERS {n}; SET workers=1; TRAFFIC for=5m rate={n} duration=exp(600ms); AUDIT"),
    "a leaderboard, entries": (15, "SERVERS 10; SET workers=1 policy=random; TRAFFIC 20000 rate=8 duration=exp(1); "
                                   "COMPARE seed=1..{n} rank=fail_rate,p99"),
    "PLOT ring, servers": (100, "SERVERS {n}; SET policy=ring; ADD 1; PLOT ring"),
    "PLOT timeline, requests": (1000, "SERVERS 4; SET workers=1; TRAFFIC {n} rate=3 duration=exp(1); PLOT timeline"),
    "HTML, rows": (1000, "SERVERS {n}; STATS servers to={work}/page.html overwrite=on"),
    "rates=, rows": (1440, "SERVERS 10; TRAFFIC rates={table} duration=exp(1)"),
    "QUIZ, questions": (10, "SET workers=1 timeout=3 retries=1; QUIZ questions={n} to={work}/quiz.txt overwrite=on"),
}


@dataclass(order=True)
class Times:
    wall: float
    processor: float


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Dialogue:
    """One shell on pipes, so that a command can be timed without the FIT before it."""

    def __init__(self, lbsh: str) -> None:
        self.shell = subprocess.Popen([lbsh], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                      stderr=subprocess.DEVNULL, text=True)

    def times(self, command: str) -> Times:
        assert self.shell.stdin and self.shell.stdout
        start = Times(time.perf_counter(), live.processor_seconds(self.shell.pid))
        print(command, "ECHO over", sep="\n", file=self.shell.stdin, flush=True)
        if "over\n" not in self.shell.stdout:
            sys.exit(f"{command} failed")
        return Times(time.perf_counter() - start.wall, live.processor_seconds(self.shell.pid) - start.processor)


@dataclass
class Job:
    command: list[str]
    stdin: Path = Path(os.devnull)

    def output(self) -> bytes:
        with self.stdin.open("rb") as source:
            return subprocess.run(self.command, stdin=source, capture_output=True, check=True).stdout

    def times(self) -> Times:
        with self.stdin.open("rb") as source:
            start = Times(time.perf_counter(), children_seconds())
            subprocess.run(self.command, stdin=source, stdout=subprocess.DEVNULL,
                           stderr=subprocess.DEVNULL, check=True)
            return Times(time.perf_counter() - start.wall, children_seconds() - start.processor)

    def peak_kib(self) -> int:
        """Through GNU time: a child of this process would start with this process's peak."""
        with self.stdin.open("rb") as source:
            done = subprocess.run(["/usr/bin/time", "-f", "%M", *self.command], stdin=source,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        return int(done.stderr.split()[-1])


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.lbsh = str(Path(options.lbsh).resolve())
        self.work = Path(options.work).resolve()
        self.scale: int = options.scale
        self.rounds: int = options.rounds
        self.work.mkdir(exist_ok=True)

    def make(self, name: str, source: str, command: str) -> Path:
        """Makes a file with a shell command, unless it is newer than its source."""
        path = self.work / name
        if not path.exists() or path.stat().st_mtime < (HERE / source).stat().st_mtime:
            part = self.work / "part"
            subprocess.run(command.format(source=shlex.quote(str(HERE / source)),
                                          out=shlex.quote(str(part))), shell=True, check=True)
            part.rename(path)
        return path

    def workload(self, shape: str, scale: int) -> Path:
        return self.make(f"{shape}-{scale}.txt", "workloads.py",
                         f"{shlex.quote(sys.executable)} {{source}} {shape} {scale} >{{out}}")

    def script(self, *lines: str) -> Job:
        return Job([self.lbsh, *(word for line in lines for word in ("-c", line))])

    def best_times(self, *jobs: Job, rounds: int = 0) -> list[Times]:
        """Those of each job's quickest run. They take turns, so that noise falls on all alike."""
        times = [[job.times() for job in jobs] for _ in range(rounds or self.rounds)]
        return [min(column) for column in zip(*times)]

    def race(self, *jobs: Job, rounds: int = 0) -> list[float]:
        return [times.wall for times in self.best_times(*jobs, rounds=rounds)]

    def shapes(self) -> None:
        textbook = self.make("textbook", "textbook.cpp", "g++ -O2 -std=c++17 {source} -o {out}")
        tuned = self.make("tuned", "tuned.cpp", "g++ -O3 -DNDEBUG -std=c++17 {source} -o {out} "
                          "$(pkg-config --libs absl_flat_hash_map absl_hash)")
        print("shape       lbsh s  x textbook  x tuned  by processor  one core  lbsh MiB  tuned MiB  textbook MiB")
        ratios = []
        for shape in FIVE_SHAPES:
            path = self.workload(shape, self.scale)
            jobs = [Job([str(program)], path) for program in (self.lbsh, tuned, textbook)]
            jobs.append(Job([*ONE_CORE, self.lbsh], path))
            if len({hashlib.sha256(job.output()).digest() for job in jobs}) != 1:
                sys.exit(f"the outputs differ on {shape}")
            own, fast, slow, alone = self.best_times(*jobs)
            row = (slow.wall / own.wall, fast.wall / own.wall, fast.processor / own.processor, fast.wall / alone.wall)
            ratios.append(row)
            peaks = [job.peak_kib() / MIB for job in jobs[:3]]
            print(f"{shape:10} {own.wall:7.3f} {row[0]:11.1f} {row[1]:8.2f} {row[2]:13.2f} {row[3]:9.2f} "
                  f"{peaks[0]:9.0f} {peaks[1]:10.0f} {peaks[2]:13.0f}")
        means = [statistics.geometric_mean(column) for column in zip(*ratios)]
        print(f"geometric mean {means[0]:15.1f} {means[1]:8.2f} {means[2]:13.2f} {means[3]:9.2f}")

    def paths(self) -> None:
        print("shape      pipe / file  script / file")
        for shape in FIVE_SHAPES:
            path = self.workload(shape, self.scale)
            servers, capacities, _, requests = path.read_text().split("\n", 3)
            script = self.work / "script.lb"
            script.write_text(f"SERVERS {servers} {capacities}\n{requests}")
            jobs = [Job([self.lbsh, str(path)]),
                    Job(["sh", "-c", 'cat "$1" | "$0"', self.lbsh, str(path)]),
                    Job([self.lbsh, str(script)])]
            if len({hashlib.sha256(job.output()).digest() for job in jobs}) != 1:
                sys.exit(f"the outputs differ on {shape}")
            file, pipe, recorded = self.race(*jobs)
            print(f"{shape:10} {pipe / file:11.2f} {recorded / file:14.2f}")

    def growth(self) -> None:
        print("shape      scales     time ratio  MiB")
        for shape, low in (("staircase", self.scale // 10), ("timed", self.scale // 10),
                           ("small", self.scale)):
            low = max(low, 1)
            jobs = [Job([self.lbsh], self.workload(shape, scale)) for scale in (low, 10 * low)]
            times = self.race(*jobs)
            print(f"{shape:10} {f'{low} to {10 * low}':10} {times[1] / times[0]:10.1f}  "
                  f"{jobs[0].peak_kib() / MIB:.0f} to {jobs[1].peak_kib() / MIB:.0f}")

    def policies(self) -> None:
        """Times are less those of a run that stops after the first request: the rings' making."""
        names = [line.split(":")[0] for line in self.script("HELP policy").output().decode().split("\n")
                 if ": " in line and not line.startswith(" ")]
        print("policy             ns a request at 10 servers  at 10,000")
        for name in names:
            row = []
            for servers in (10, 10_000):
                count = 500_000
                full, empty = self.race(*(self.script(
                    f"SERVERS {servers}", f"SET policy={name}",
                    f"TRAFFIC {requests} rate={5 * servers} duration=exp(1)")
                    for requests in (count, 1)), rounds=3)
                row.append((full - empty) / count * 1e9)
            print(f"{name:18} {row[0]:26.0f} {row[1]:10.0f}")

    def traffic(self) -> None:
        own, simpy = 2_000_000, 100_000
        jobs = [self.script("SERVERS 100", "SET workers=1 policy=two-choices",
                            f"TRAFFIC {count} rate=90 duration=exp(1)", "STATS")
                for count in (own, 10 * own)]
        times = self.race(jobs[0], Job(["/usr/bin/python3", str(HERE / "supermarket.py"), str(simpy)]),
                          rounds=3)
        print(f"TRAFFIC: {own / times[0]:,.0f} requests a second, "
              f"{own / times[0] / (simpy / times[1]):.0f} times SimPy; "
              f"{jobs[0].peak_kib() / MIB:.1f} MiB, and {jobs[1].peak_kib() / MIB:.1f} for ten times as many")

    def storm(self) -> None:
        own, simpy = 2_000_000, 50_000
        jobs = [self.script("SERVERS 100", "SET workers=1 policy=two-choices timeout=8 retries=2 "
                            "retry-elsewhere=off abandoned=cancel", "FAULT 0 hang",
                            f"TRAFFIC {count} rate=80 duration=exp(1)", "STATS")
                for count in (own, 5 * own)]
        times = self.race(jobs[0], Job(["/usr/bin/python3", str(HERE / "storm.py"), str(simpy)]), rounds=3)
        print(f"time-outs and retries: {own / times[0] / (simpy / times[1]):.0f} times SimPy; "
              f"{jobs[0].peak_kib() / MIB:.1f} MiB, and {jobs[1].peak_kib() / MIB:.1f} for five times as many")

    def lua(self) -> None:
        policy = ("LUA function pick(self, pool) local a, b = pool:draw(), pool:draw() "
                  "if pool:load(b) < pool:load(a) then return b, 'the lighter' end return a end")
        traffic = "TRAFFIC 1000000 rate=90 duration=exp(1)"
        own, built_in = self.race(
            self.script("SERVERS 100", policy, "SET workers=1 policy=two.lua", traffic),
            self.script("SERVERS 100", "SET workers=1 policy=two-choices", traffic))
        print(f"two choices in Lua: {own / built_in:.1f} times the built-in's time")

    def bursts(self) -> None:
        live = ("SERVERS 100", "TRAFFIC 100000 rate=1000 duration=1h")
        many, one = self.race(self.script(*live, *["TRAFFIC 100 rate=1000 duration=1h"] * 1000),
                              self.script(*live, "TRAFFIC 100000 rate=1000 duration=1h"))
        print(f"1,000 short lines of TRAFFIC over 100,000 connections: {many / one:.1f} times one long one")

    def checks(self) -> None:
        """Times are less those of a run that stops after the first request."""
        for extra in ("", "workers=4 health-uses-worker=on"):
            times = []
            for servers in (1000, 10_000):
                full, empty = self.race(*(self.script(
                    f"SERVERS {servers}", f"SET balancers=100 health=2s {extra}", "AT 10 FAULT 0-9 crash for=20",
                    f"TRAFFIC {requests} rate=1000 duration=exp(1)") for requests in (1_000_000, 1)), rounds=3)
                times.append(full - empty)
            print(f"100 balancers with checks {extra}: the same events take {times[1] / times[0]:.1f} times "
                  "as long on 10,000 servers as on 1,000")

    def features(self) -> None:
        print("feature                 ns a request on 100 servers  on 1,000")
        for name, lines in FEATURES.items():
            jobs = [self.script(f"SERVERS {servers}", *lines.format(tenth=servers // 10, double=2 * servers).split("; "),
                                f"TRAFFIC {1000 * servers} rate={0.6 * servers} duration=exp(1)")
                    for servers in (100, 1000)]
            usual, large = self.race(*jobs, rounds=3)
            print(f"{name:24} {usual * 1e4:26.0f} {large * 1e3:9.0f}")

    def studies(self) -> None:
        print("study                    usual size  seconds  at ten times  ratio")
        for name, (usual, lines) in STUDIES.items():
            jobs = []
            for size in (usual, 10 * usual):
                table = self.work / f"rates-{size}.csv"
                table.write_text("".join(f"{minute}m,{1 + minute % 5}\n" for minute in range(size)))
                jobs.append(self.script(*lines.format(n=size, table=table, work=self.work).split("; ")))
            small, large = self.race(*jobs, rounds=3)
            print(f"{name:24} {usual:10} {small:8.3f} {large:13.3f} {large / small:6.1f}")

    def replay(self) -> None:
        log = self.workload("haproxy-log", self.scale)
        job = self.script("SERVERS 20", "SET workers=8 policy=round-robin", f'REPLAY "{log}"')
        own, alone, words = self.best_times(job, Job([*ONE_CORE, *job.command]),
                                            Job(["env", "LC_ALL=C.UTF-8", "wc", "-w"], log))
        extra = job.peak_kib() - self.script("QUIT").peak_kib()
        print(f"REPLAY: {own.wall:.2f} s, {own.wall / words.wall:.2f} of wc -w; "
              f"{own.processor / words.processor:.2f} by processor time, {alone.wall / words.wall:.2f} on one core; "
              f"{extra * 1024 / (200_000 * self.scale):.0f} bytes a request")

    def questions(self) -> None:
        dialogue = Dialogue(self.lbsh)
        late = 199_000 * self.scale
        commands = ["COMPARE seed=1", f"WHY request:{late}", "WHY slowest", "SIZE p99=1s", "SIZE mean_wait=1ms", "AUDIT"]
        fit = dialogue.times(f'FIT "{self.workload("haproxy-log", self.scale)}"')
        best = [min(column) for column in zip(*([dialogue.times(line) for line in commands] for _ in range(3)))]
        dialogue.shell.communicate()
        print("after FIT             seconds  in single replays  by processor")
        for name, times in zip(["FIT itself", "one replay", *commands[1:]], [fit, *best]):
            print(f"{name:21} {times.wall:7.2f} {times.wall / best[0].wall:18.2f} "
                  f"{times.processor / best[0].processor:13.2f}")

    def instructions(self) -> None:
        instructions.report([self.lbsh])

    def live(self) -> None:
        pool = ["SERVERS 1000", "SET workers=20 timeout=1s retries=3"]
        for name, rate, keys in (("running", 100000, b""), ("paused", 100000, b" "), ("overrun", 100000, b">>>>>>")):
            seen = live.watch(self.lbsh, [*pool, f"LIVE rate={rate} duration=exp(150ms)"], keys, 10)
            print(f"LIVE, {name}: {seen.frames_a_second:.1f} frames a second, {seen.speed:.2f} times real time, "
                  f"{seen.processor_share:.0%} of a core")

    def startup(self) -> None:
        own, sqlite = self.race(self.script("QUIT"), Job(["sqlite3", ":memory:", ".quit"]), rounds=300)
        print(f"start-up: {own * 1000:.2f} ms, {own / sqlite:.2f} times sqlite3's")


def main() -> None:
    parts = ["shapes", "paths", "growth", "policies", "traffic", "storm", "lua", "bursts",
             "checks", "features", "studies", "replay", "questions", "live", "instructions", "startup"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lbsh", required=True)
    parser.add_argument("--work", required=True, help="a folder for the inputs and baselines")
    parser.add_argument("--scale", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("parts", nargs="*", help=f"some of: {' '.join(parts)}")
    options = parser.parse_args()
    if not set(options.parts) <= set(parts):
        parser.error(f"the parts are: {' '.join(parts)}")
    if Path("/usr/bin/apt-get").exists():
        subprocess.run(["sh", str(HERE.parent.parent / "bootstrap"), "packages", *PACKAGES], check=True)
    bench = Bench(options)
    for part in options.parts or parts:
        getattr(bench, part)()
        print(flush=True)


if __name__ == "__main__":
    main()
