"""A script of released commands gives what the release gave: the same exit status, the same log,
and the same value in each JSON member that the release had. New members and new wording are free.

released-0.1.txt has one digest a line, for the seeds from 0 up. It is made by the released program
and never by the one under test, so if a test here fails, it is the program that must change:

    mkdir ../release && git archive a6e3f7e | tar x -C ../release
    (cd ../release && ./bootstrap build)
    export LBSH=../release/build/lbsh PYTHONPATH=tests
    python3 tests/scripts/test_released.py digests > tests/scripts/released-0.1.txt

With a seed in place of `digests` it prints all that goes into that script's digest, so a diff of
the release's and a build's shows where they part. Any change to `script` needs the digests anew.
"""
import hashlib
import json
import subprocess
import sys
import unittest

from harness import LBSH, TOP

DIGESTS = TOP / "tests" / "scripts" / "released-0.1.txt"
SCRIPTS = 800

# The release's own, so this list must not grow with the program's. haproxy-leastconn is left to the
# recordings, because the release breaks its ties wrongly after a change to the pool.
POLICIES = ("least-conn first round-robin random two-choices modulo ring bounded-ring "
            "nginx-round-robin nginx-least-conn").split()
SETTINGS = [
    ("policy", POLICIES), ("policy", POLICIES), ("policy", POLICIES),
    ("reroute-order", ["id", "arrival"]), ("reroute-to-self", ["on", "off"]),
    ("capacity", [2, 5, 40, "unlimited"]), ("sticky", ["on", "off"]), ("seed", [2, 77]),
    ("choices", [2, 3]), ("points", [20, 160]), ("bound", ["1.1", 2]),
    ("workers", [1, 3, "unlimited"]), ("stale", ["off", 1, 2]), ("max-age", ["off", 4]),
    ("reconnect", ["off", 1, "exp(2)"]), ("duplicate-id", ["error", "ignore", "repeat"]),
    ("shutdown", ["temporary", "permanent"])]
DURATIONS = ["exp(1)", "const(0.5)", "const(2)", "uniform(0.1,2)", "lognormal(1,0.8)",
             "pareto(1,2.5)"]
LOOKS = ["STATUS", "STATS", "STATS servers"]

FIGURES = ("servers requests placed rejected drop_rate rerouted lost active peak_active max_load "
           "min_load imbalance evicted evicted_twice most_evictions away peak_rate busy mean_time "
           "p50 p99 max_time mean_wait wait_rate").split()
# The released members of each kind of row, but for the prose: reason, remark, meaning, difference.
# They are listed by kind because one table may yet gain a member that another had. A row is of the
# first kind whose mark it has.
MEMBERS = [
    ("chosen", "server load capacity weight id chosen rule seen credit frees_at".split()),  # WHY
    ("left_out", "load minimum left_out count servers".split()),  # LEVELS
    ("connections",
     "server name load capacity weight speed waiting state connections".split()),  # STATUS
    ("skipped", ["policy", "skipped", *FIGURES, *(f"{name}_ci" for name in FIGURES)]),  # COMPARE
    ("drop_rate", [*FIGURES, "theory", "drop_rate_theory", "mean_time_theory", "mean_wait_theory",
                   "wait_rate_theory", "p50_theory", "p99_theory"]),  # STATS
    ("peak_load", "server name load capacity placed peak_load busy".split()),  # STATS servers
    ("server", "id server".split()),  # the log
]


class Dice:
    """A linear congruential generator, since `random` may change between versions of Python."""

    def __init__(self, seed):
        self.state = int.from_bytes(hashlib.sha256(b"%d" % seed).digest()[:8], "big")

    def roll(self, least, most):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return least + (self.state >> 32) % (most - least + 1)

    def pick(self, choices):
        return choices[self.roll(0, len(choices) - 1)]


def script(seed):
    dice = Dice(seed)
    roll, pick = dice.roll, dice.pick
    servers = pick([1, 2, 3, 3, 8, 70])

    def setting():
        name, values = pick(SETTINGS)
        return f"SET {name}={pick(values)}"

    def change():
        server = roll(0, servers - 1)
        return pick([f"SHUTDOWN {server}", f"DOWN {server}", f"UP {server}", f"UP {server}",
                     f"DRAIN {server}", "ADD", f"SERVER {server} capacity={roll(0, 9)}",
                     f"SERVER {server} weight={roll(1, 5)} speed={pick(['0.5', 1, 2])}"])

    def connect(number):
        return f"CONNECT c{roll(0, number) if roll(0, 29) == 0 else number} o{roll(0, 14)}"

    def traffic():
        return (f"TRAFFIC {roll(1, 300)} {pick(['rate=2', 'rate=30', 'gap=1'])} "
                f"duration={pick(DURATIONS)}{pick(['', ' objects=20 skew=1'])}")

    lines = [f"RULES {pick(['restart', 'failover'])}", f"SERVERS {servers}"]
    if roll(0, 9) == 0:  # a lone stream, which is where theory speaks
        return "\n".join(lines + [f"SET policy={pick(['random', 'least-conn'])}",
                                  f"SET {pick(['workers=1', 'workers=8', 'capacity=2'])}",
                                  f"TRAFFIC {roll(200, 900)} rate={pick(['0.4', 3])} "
                                  f"duration={pick(DURATIONS)}", *LOOKS, ""])
    lines += [setting() for _ in range(3)]
    if roll(0, 1) == 0:  # whole seconds, so that events of all kinds fall on one instant
        lines.append(f"SET workers={roll(1, 2)} stale={roll(1, 2)} max-age={roll(2, 4)} "
                     f"reconnect={roll(1, 2)}")
    commands = [
        (16, connect),
        (12, lambda number: f"{connect(number)} for={roll(1, 9)}"),
        (8, lambda number: f"DISCONNECT c{roll(0, number)}"),
        (10, lambda _: change()),
        (6, lambda _: setting()),
        (7, lambda _: f"WAIT {roll(1, 3)}"),
        (3, lambda _: f"AT +{roll(1, 5)} {change()}"),
        (2, lambda number: f"REQUEST {number} {roll(1, 9)}"),
        (4, lambda _: traffic()),
        (2, lambda _: "UNDO"),
        (3, lambda _: "WHY"),
        (6, lambda _: pick(["ROLLOUT down=1 every=2", "STATS clear", "LEVELS", *LOOKS]))]
    deck = [command for odds, command in commands for _ in range(odds)]
    lines += [pick(deck)(number) for number in range(roll(10, 60))]
    first = roll(0, len(POLICIES) - 1)
    second = (first + roll(1, len(POLICIES) - 1)) % len(POLICIES)
    return "\n".join(lines + [f"COMPARE policy={POLICIES[first]},{POLICIES[second]} runs=2",
                              *LOOKS, ""])


def shown(value):
    """The last digits of a real may differ with the compiler and the maths library."""
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return f"{round(value, 12) + 0.0:.9g}"
    return json.dumps(value)


def released_part(row):
    members = next((members for mark, members in MEMBERS if mark in row), [])
    return " ".join(f"{name}={shown(row[name])}" for name in members if name in row)


def output(seed):
    done = subprocess.run([LBSH, "--keep-going", "--format", "json"], input=script(seed).encode(),
                          capture_output=True, timeout=200, check=False)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def outcome(seed):
    status, records = output(seed)
    lines = [f"status {status}"]
    for record in records:
        lines += (["[", *map(released_part, record), "]"] if isinstance(record, list)
                  else [released_part(record)])
    return "\n".join(lines)


def digest(seed):
    return hashlib.sha256(outcome(seed).encode()).hexdigest()[:12]


class Released(unittest.TestCase):
    def test_seeded_scripts_give_what_the_release_gave(self):
        digests = DIGESTS.read_text().split()
        self.assertEqual(len(digests), SCRIPTS)
        differing = [seed for seed, expected in enumerate(digests) if digest(seed) != expected]
        if differing:
            shortest = min(differing, key=lambda seed: len(script(seed)))
            self.fail(f"{len(differing)} of {SCRIPTS} scripts differ from the release, among them "
                      f"seeds {differing[:10]}. The shortest is seed {shortest}:\n"
                      f"{script(shortest)}")

    def test_a_change_of_state_does_not_round_busy(self):
        """Summed in two parts, this would be 0.33333333333333337."""
        lines = b"SERVERS 1\nSET capacity=3\nCONNECT c o\nWAIT 1\nDRAIN 0\nWAIT 6\nSTATS\n"
        done = subprocess.run([LBSH, "--format", "json"], input=lines, capture_output=True,
                              timeout=200, check=True)
        self.assertEqual(json.loads(done.stdout.splitlines()[-1])[0]["busy"], 1 / 3)


if __name__ == "__main__":
    if sys.argv[1:] == ["digests"]:
        print("\n".join(digest(seed) for seed in range(SCRIPTS)))
    elif len(sys.argv) == 2 and sys.argv[1].isdigit():
        print(outcome(int(sys.argv[1])))
    else:
        unittest.main()
