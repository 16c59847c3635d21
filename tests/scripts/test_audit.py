"""AUDIT: its troubles, its cures, and the patch that it writes."""
import subprocess
import unittest

from harness import TOP, Case

POOL = "SERVERS 4\nSET workers=4 policy=round-robin\n"
TRAFFIC = "TRAFFIC for=30 rate=40 duration=exp(100ms)\n"
TROUBLES = {"none", "crash", "hang", "errors", "slow", "loss", "restart", "surge"}


class Audit(Case):
    def rows(self, script):
        return {row["trouble"]: row for row in self.report(script)}


class Troubles(Audit):
    def test_the_rows_are_worst_first_after_none(self):
        rows = self.report(POOL + TRAFFIC + "AUDIT")
        self.assertEqual(list(rows[0])[:9], ["trouble", "command", "failed", "p99", "recovery", "meets",
                                             "cure", "cured_failed", "cured_p99"])
        self.assertEqual({row["trouble"] for row in rows}, TROUBLES)
        self.assertEqual([(row["trouble"], row["meets"]) for row in (rows[0], rows[1], rows[-1])],
                         [("none", True), ("loss", False), ("surge", True)])

    def test_each_command_and_cure_gives_its_figures_when_typed(self):
        for row in self.report(POOL + TRAFFIC + "AUDIT"):
            if row["trouble"] in ("restart", "surge", "none"):
                self.assertIsNone(row["command"])
                continue
            for lines, prefix in ((row["command"], ""), (f"{row['cure']}\n{row['command']}", "cured_")):
                stats = self.stats(f"{POOL}{lines}\n{TRAFFIC}WAIT 1m")
                self.assertEqual((stats["failed"], stats["p99"]), (row[prefix + "failed"], row[prefix + "p99"]), lines)

    def test_when_and_for_how_long(self):
        for span, command in (("30", "AT 6s FAULT 0 crash for=10s"), ("4m", "AT 48s FAULT 0 crash for=30s")):
            self.assertEqual(self.rows(f"{POOL}TRAFFIC for={span} rate=10 duration=0.1\nAUDIT")["crash"]["command"], command)

    def test_it_leaves_the_state_alone(self):
        self.assertEqual(self.stats(POOL + TRAFFIC + "AUDIT\n" + TRAFFIC), self.stats(POOL + TRAFFIC + TRAFFIC))

    def test_without_traffic_its_advice_works(self):
        for script in ("", "CONNECT a x\n"):
            result = self.lbsh(stdin=script + "AUDIT")
            self.assertEqual(result.status, 2)
            self.ok(script + result.err.split("such as ")[1].splitlines()[0] + "\nAUDIT")

    def test_a_long_scenario_is_judged_by_its_busiest_five_minutes(self):
        quiet = "TRAFFIC for=1h gap=1 duration=0.1\n"
        rows = self.rows(f"{POOL}{quiet}TRAFFIC for=5m gap=0.05 duration=0.1\n{quiet}AUDIT")
        self.assertAlmostEqual(rows["crash"]["failed"], 30 * 20 / 4, delta=2)
        self.assertAlmostEqual(rows["loss"]["failed"], 240 * 20 / 4, delta=8)
        self.assertRegex(rows["crash"]["command"], r"AT (61m|36[56]\ds) FAULT")
        self.assertEqual((rows["none"]["failed"], rows["crash"]["cured_failed"]), (0, 0))

    def test_the_faults_meet_a_short_peak(self):
        quiet = "TRAFFIC for=20m rate=2 duration=0.1\n"
        rows = self.rows(f"{POOL}{quiet}TRAFFIC for=1m gap=0.02 duration=0.1\n{quiet}AUDIT")
        self.assertAlmostEqual(rows["crash"]["failed"], 30 * 50 / 4, delta=5)

    def test_of_unlike_servers_the_worst_is_reported(self):
        rows = self.rows("SERVERS 4\nSET workers=8 policy=round-robin\nSERVER 2 speed=0.3\n" + TRAFFIC + "AUDIT")
        self.assertIn("FAULT 2 slow=5", rows["slow"]["command"])

    def test_the_faults_that_fit_found_are_left_out(self):
        start = f'IMPORT "{TOP}/tests/incidents/crash/A.cfg"\nFIT "{TOP}/tests/incidents/crash/A.log.gz"'
        self.assertEqual(self.report(start + "\nAUDIT"), self.report(start + " faults=off\nAUDIT"))

    def test_only_a_bound_that_was_given_sets_the_status(self):
        for bounds, status in (("", 0), ("fail_rate=50%", 0), ("p99=1h", 0), ("fail_rate=1%", 1), ("p99=2s", 1)):
            result = self.lbsh("--strict", stdin=f"{POOL}{TRAFFIC}AUDIT {bounds}")
            self.assertEqual(result.status, status, bounds)
            self.assertEqual("misses a bound" in result.err, status == 1)


class Cures(Audit):
    def test_the_set_line_does_what_was_promised_before_or_after_the_traffic(self):
        promised = self.rows(POOL + TRAFFIC + "AUDIT patch=fix.lb")
        line = (self.folder / "fix.lb").read_text()
        self.assertIn(line, self.ok(POOL + TRAFFIC + "AUDIT").out)
        for script in (POOL + line + TRAFFIC, POOL + TRAFFIC + line):
            for name, row in self.rows(script + "AUDIT").items():
                self.assertEqual((row["failed"], row["p99"]), (promised[name]["patched_failed"], promised[name]["patched_p99"]))

    def test_no_change_can_be_spared(self):
        self.assertIn("fix.lb has SET lines", self.ok(POOL + TRAFFIC + "AUDIT patch=fix.lb").err)
        words = (self.folder / "fix.lb").read_text().split()[1:]
        met = [sum(row["meets"] for row in self.report(f"{POOL}SET seed=1 {' '.join(kept)}\n{TRAFFIC}AUDIT"))
               for kept in (words, [word for word in words if not word.startswith("retr")],
                            [word for word in words if word.startswith("retr")])]
        self.assertGreater(met[0], max(met[1:]))

    def test_one_that_makes_another_trouble_much_worse_is_not_offered_alone(self):
        """Following load sends ever more to a server that fails at once."""
        self.assertNotIn("SET policy=least-conn", [row["cure"] for row in self.report(POOL + TRAFFIC + "AUDIT")])

    def test_it_says_when_nothing_helps(self):
        result = self.ok("SERVERS 1\nTRAFFIC for=30 rate=20 duration=0.1\nAUDIT")
        self.assertIn("more server", result.out)
        self.assertRegex(self.lbsh(stdin=POOL + TRAFFIC + "AUDIT p99=1ms").out, r"none .* nothing helps")

    def test_a_post_is_never_sent_twice(self):
        self.write("a.csv", "start,duration,method\n" + "".join(f"{i / 20},0.1,{'POST' if i % 3 else 'GET'}\n" for i in range(600)))
        self.assertNotRegex(self.ok(POOL + "REPLAY a.csv\nAUDIT").out, "retry-on=.*error")
        for proxy in ("haproxy", "nginx"):
            errors = self.rows(f"{POOL}SET proxy={proxy} policy=random retries=1 retry-on=refusal retry-posts=on\nREPLAY a.csv\nAUDIT patch=f overwrite=on")["errors"]
            changes = (self.folder / "f").read_text() + (errors["cure"] or "")
            self.assertEqual("500" in changes, "retry-posts=off" in changes)
            self.assertGreater(errors["patched_failed"], 0)


HAPROXY = """\
defaults
\tmode http
\ttimeout connect 5s
\ttimeout server 1m  # generous

backend other
\tserver x 127.0.0.1:9001

backend app  # the shop
\tbalance roundrobin  # since the start
\tno option redispatch
\t# the first two
\tserver a 127.0.0.1:8001 weight 2  # new
\tserver-template b 2 127.0.0.1:8002"""

NGINX = {
    "one line": {"n.conf": "http { upstream app { server 127.0.0.1:1 max_fails=0; server 127.0.0.1:2 max_fails=0; server 127.0.0.1:3 max_fails=0; "
                           "keepalive 8; } server { location / { proxy_next_upstream off; proxy_pass http://app; } } }\n"},
    "includes": {"n.conf": "http {\n  upstream app {\n    include pool.inc;\n  }\n  include sites/*.conf;\n}\n",
                 "pool.inc": "server 127.0.0.1:1;\nserver 127.0.0.1:2\n   weight=1;  # old\nserver 127.0.0.1:3;\n",
                 "sites/a b.conf": "server {\n  location /other { proxy_pass http://127.0.0.1:9; }\n  location / {\n"
                                   "    if ($arg_x) {\n      proxy_pass http://app;\n    }\n    proxy_pass http://app;\n  }\n}\n"},
}


class Patch(Audit):
    def patched(self, files, options=""):
        """The first file is the configuration. Returns the files as the patch leaves them."""
        for name, text in files.items():
            self.write(name, text.encode())
        script = f"IMPORT {next(iter(files))} {options}\nSET workers=4\nTRAFFIC for=30 rate=30 duration=exp(100ms)\nAUDIT"
        promised = self.rows(script + " patch=fix.diff overwrite=on")
        self.assertEqual({name: (self.folder / name).read_bytes().decode() for name in files}, files)
        done = subprocess.run(["patch", "-p0", "--fuzz=0", "-i", "fix.diff"],
                              cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertNotIn("offset", done.stdout)
        self.assertGreater(sum(row["patched_meets"] - row["meets"] for row in promised.values()), 0)
        for name, row in self.rows(script).items():
            self.assertEqual((row["failed"], row["p99"]), (promised[name]["patched_failed"], promised[name]["patched_p99"]), name)
        return {name: (self.folder / name).read_bytes().decode() for name in files}

    def test_haproxys_comments_layout_and_other_backends_stay(self):
        for text in (HAPROXY, HAPROXY + "\n", "\ufeff" + HAPROXY.replace("\n", "\r\n")):
            [after] = self.patched({"h.cfg": text}, "backend=app").values()
            self.assertEqual(after.split("backend app")[0], text.split("backend app")[0])
            self.assertEqual(after.count("#") - after.count("# TODO"), text.count("#"))
            self.assertEqual(after.count("\r\n"), after.count("\n") if "\r" in text else 0)
            self.assertIn("\toption redispatch", after)
            self.assertIn("\thttp-request disable-l7-retry if { method POST", after)

    def test_nginxs_blocks_and_includes(self):
        for name, files in NGINX.items():
            with self.subTest(name):
                after = "".join(self.patched(files).values())
                self.assertEqual(after.count("proxy_next_upstream "), 1)
                self.assertNotIn("non_idempotent", after)
                self.assertNotRegex(after, r"if \(\$arg_x\) \{\s*proxy_next")

    def test_a_checks_url_is_left_to_a_person(self):
        self.write("h.cfg", "defaults\n mode http\nbackend app\n http-request disable-l7-retry\n default-server inter 5s\n"
                            " server a a:1 no-check\n server b b:1\n server c c:1 fall 9\n")
        self.ok("IMPORT h.cfg\n" + TRAFFIC + "AUDIT patch=fix.diff")
        diff = (self.folder / "fix.diff").read_text()
        self.assertRegex(diff, r"\+ # TODO: .*URL.*\n\+ option httpchk")
        for line in ("+ default-server inter 1s check fall 2", "+ server a a:1 check\n", "+ server c c:1 fall 2\n"):
            self.assertIn(line, diff)
        self.assertNotIn("retry-on", diff)

    def diff_of(self, name, text):
        self.write(name, text)
        self.err = self.ok(f"IMPORT {name} backend=app\nSET workers=4\n{TRAFFIC}AUDIT patch=fix.diff overwrite=on").err
        return (self.folder / "fix.diff").read_text()

    def test_no_allow_can_skip_the_rule_that_spares_posts(self):
        servers = "".join(f" server s{i} a:{i}\n" for i in (1, 2, 3))
        allow = " http-request allow if { src 127.0.0.1 }\n"
        self.assertRegex(self.diff_of("h.cfg", f"backend app\n mode http\n{allow}{servers}"),
                         r"\+ http-request disable-l7-retry .*\n  http-request allow")
        self.assertNotIn("retry-on", self.diff_of("h.cfg", f"defaults d\n mode http\n{allow}backend app from d\n{servers}"))

    def test_checks_that_are_known_or_another_backends_are_kept(self):
        start = "defaults\n mode http\n option httpchk GET /healthz\nbackend app\n http-request disable-l7-retry\n"
        diff = self.diff_of("h.cfg", start + " server a a:1\n server b a:2\n server c a:3\n")
        self.assertIn("default-server check", diff)
        self.assertNotIn("+ option httpchk", diff)
        tracked = "".join(f" server s{i} a:{i} track chk/s{i}\n" for i in (1, 2, 3))
        self.assertNotIn("inter", self.diff_of("h.cfg", start + tracked + "backend chk\n" + tracked.replace("track chk/s", "check id ")))

    def test_a_location_with_its_own_settings_keeps_them(self):
        upstream = "upstream app {\n server a:1;\n server a:2;\n server a:3;\n}\n"
        routes = "".join(f"location /{name} {{\n {own}\n proxy_pass http://app;\n}}\n" for name, own in (
            ("a", ""), ("b", ""), ("pay", "proxy_next_upstream off;")))
        diff = self.diff_of("n.conf", f"{upstream}server {{\n{routes}}}\n")
        self.assertEqual((diff.count("+ proxy_next_upstream error"), diff.count("\n- ")), (2, 0))
        self.assertIn("TODO", self.diff_of("n.conf", upstream))
        self.assertIn("warning: no block is known", self.err)

    def test_the_configuration_is_never_written(self):
        self.write("h.cfg", HAPROXY)
        self.fails(f"IMPORT h.cfg backend=app\n{TRAFFIC}AUDIT patch=h.cfg overwrite=on", "the configuration itself")
        self.assertEqual((self.folder / "h.cfg").read_text(), HAPROXY)

    def test_the_recorded_patches_are_what_it_still_writes_and_did_what_it_predicts(self):
        folder = TOP / "tests" / "incidents"
        real = [line.split("\t") for line in (folder / "audits.tsv").read_text().splitlines()[1:]]
        for case, name in (("naive-haproxy", "A.cfg"), ("naive-nginx", "A.conf")):
            self.write(name, (folder / case / name).read_text())
            rows = self.rows(f'IMPORT {name}\nFIT "{folder / case}/A.log.gz"\nAUDIT patch=fix.diff overwrite=on')
            self.assertEqual((self.folder / "fix.diff").read_text(), (folder / case / "fix.diff").read_text())
            runs = [row[1:] for row in real if row[0] == case]
            self.assertEqual(len(runs), 6)
            for run, failed, p99 in runs:
                trouble, _, patched = run.partition("-")
                prefix = "patched_" if patched else ""
                self.assertAlmostEqual(rows[trouble][prefix + "failed"], int(failed), delta=5 + 0.3 * int(failed), msg=run)
                self.assertAlmostEqual(rows[trouble][prefix + "p99"], float(p99), delta=0.2 * float(p99), msg=run)


if __name__ == "__main__":
    unittest.main()
