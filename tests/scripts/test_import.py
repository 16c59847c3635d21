"""IMPORT. The files in tests/configs pass `haproxy -c` (2.6) and `nginx -t` (1.22)."""
import csv
import gzip
import re
import shutil
import unittest

from harness import TOP, Case

CONFIGS = TOP / "tests" / "configs"
TIMED = TOP / "tests" / "timed"

HTTP = "defaults\n mode http\n option redispatch\n option httpchk\nbackend app\n"
TWO = " server a 192.0.2.1:80\n server b 192.0.2.2:80\n"


def upstream(inside="server a; server b;", location="", outside=""):
    return (f"{outside}\nhttp {{\nupstream app {{\n{inside}\n}}\n"
            f"server {{ location / {{\nproxy_pass http://app;\n{location}\n}} }} }}\n")


class ImportCase(Case):
    def imported(self, path, options=""):
        result = self.ok(f"IMPORT '{path}' {options}\n")
        result.settings = dict(word.split("=") for line in result.lines[2:]
                               if line.startswith("SET ") for word in line.split()[1:])
        result.pool = [line for line in result.lines[2:] if not line.startswith("SET ")]
        result.warned = [int(line) for line in re.findall(r":(\d+): warning: ", result.err)]
        return result

    def read(self, text):
        return self.imported(self.write("lb.cfg", text))

    def has(self, result, expected):
        """A key without a value must be absent."""
        wanted = {key: value or None for key, _, value in
                  (word.partition("=") for word in expected.split())}
        self.assertEqual({key: result.settings.get(key) for key in wanted}, wanted)

    def broken(self, text, line, *parts):
        with self.subTest(text[-80:]):
            self.write("lb.cfg", text)
            self.fails("IMPORT lb.cfg\n", f"lb.cfg:{line}: ", *parts)

    def warns_where_marked(self, name):
        lines = (CONFIGS / name).read_text().splitlines()
        result = self.imported(CONFIGS / name)
        self.assertEqual(sorted(set(result.warned)),
                         [n for n, line in enumerate(lines, 1) if line.endswith("# warns")])
        return result


class HAProxy(ImportCase):
    def test_a_whole_backend_without_a_word_of_warning(self):
        result = self.imported(CONFIGS / "shop.cfg")
        self.assertEqual(result.err, "")
        self.assertEqual(result.lines[2:], [
            "SERVERS 5",
            "SERVER 0 capacity=60 weight=3 name=big",
            "SERVER 1 capacity=20 name=small",
            "SERVER 2 capacity=20 name=leaving",
            "SERVER 3 capacity=20 name=new4",
            "SERVER 4 capacity=20 name=new5",
            "DRAIN 2",
            "DOWN 3-4",
            "SET policy=haproxy-leastconn sticky=off",
            "SET queue=unlimited queue-timeout=1.5s slow-start=30s",
            "SET health=500ms health-fall=2 health-rise=2 health-timeout=1s",
            "SET timeout=20s retries=2 retry-on=refusal",
            "SET retry-elsewhere=on"])

    def test_which_defaults_apply(self):
        for backend, expected in {
                "reports": "policy=haproxy-static-rr retries=5 timeout=2h retry-elsewhere=on",
                "plain": "policy=haproxy-roundrobin retries=3 retry-on=refusal timeout= health= "
                         "queue= retry-elsewhere=never retry-backoff=250ms",
                "api": "policy=first timeout=1m retry-elsewhere=never retry-on=refusal+error+timeout",
                "cache": "policy=bounded-ring bound=1.5 points=16 retries="}.items():
            with self.subTest(backend):
                self.has(self.imported(CONFIGS / "several.cfg", f"backend={backend}"), expected)

    def test_default_server_reaches_only_later_servers(self):
        self.assertEqual(self.imported(CONFIGS / "several.cfg", "backend=plain").pool[1:],
                         ["SERVER 0 name=a", "SERVER 1 weight=7 name=b"])

    def test_directives(self):
        for lines, expected in {
                "balance random": "policy=two-choices choices=2",
                "balance random(3)": "policy=two-choices choices=3",
                "balance random(1)": "policy=random",
                "balance hdr(host)": "policy=modulo",
                "balance source\nhash-type consistent sdbm": "policy=ring",
                "retry-on none": "retries=",
                "mode tcp\nretry-on all-retryable-errors": "retry-on=refusal",
                "mode tcp\ntimeout server 1s\ntimeout tunnel 1d": "timeout=24h",
                "option redispatch 0": "retry-elsewhere=never retry-backoff=1s",
                "srvtimeout 1500us": "timeout=2ms",
                "timeout server 0": "timeout=",
                "timeout connect 4s\ndefault-server maxconn 5": "queue=unlimited queue-timeout=4s",
                "timeout queue 4s": "queue= queue-timeout=",
                "default-server inter 1s": "health=",
                "default-server check observe layer7 error-limit 4 on-error mark-down":
                    "health=2s eject=4 eject-time=4s eject-on=refusal+error+timeout",
                ".if 0\nretries 7\n.elif 1\nretries 8\n.else\nretries 9\n.endif": "retries=8",
                'retries "${TRIES-6}"': "retries=6"}.items():
            with self.subTest(lines):
                self.has(self.read(f"{HTTP}{lines}\n{TWO}"), expected)

    def test_warnings_have_their_lines(self):
        result = self.warns_where_marked("approximate.cfg")
        self.has(result, "health=2s slow-start=")

    def test_what_only_haproxy_knows_is_warned_of(self):
        self.env["TRIES"] = "9"
        for lines in ('retries "$TRIES"', ".if defined(X)\nretries 3\n.endif", "some-new-keyword 3"):
            result = self.read(f"{HTTP}{lines}\n{TWO}")
            self.assertEqual((result.warned, result.settings["retries"]), ([6], "3"))

    def test_a_limit_on_a_bind_line(self):
        for binds, warned in (("bind :1 maxconn 9", [9]), ("bind :1 maxconn 9\nbind :2", []),
                              ("bind :1 maxconn 60\nbind :2 maxconn 60", []),
                              ("bind :1 maxconn 900\nmaxconn 9", [10])):
            self.assertEqual(self.read(f"{HTTP}{TWO}frontend f\n{binds}\ndefault_backend app\n").warned, warned)

    def test_other_backends_get_no_warnings(self):
        self.write("lb.cfg", f"{HTTP}{TWO}backend other\n cookie S\n use-server a if x\n{TWO}")
        self.assertEqual(self.imported("lb.cfg", "backend=app").err, "")

    def test_only_the_first_backup_is_used(self):
        pool = " server a a:1 disabled\n server b b:1 backup\n server c c:1 backup\n"
        for option, expected in (("", [0, 4, 0]), (" option allbackups\n", [0, 2, 2])):
            self.write("lb.cfg", HTTP + option + pool)
            rows = self.report("IMPORT lb.cfg\nTRAFFIC 4 rate=1 duration=1\nSTATS servers\n")
            self.assertEqual([row["tries"] for row in rows], expected)

    def test_without_redispatch_a_retry_meets_the_same_server(self):
        self.assertIn("retry-elsewhere=never", self.read("backend app\n" + TWO).out)
        stats = self.stats("IMPORT lb.cfg\nFAULT a crash\nTRAFFIC 100 rate=0.1 duration=1\nWAIT 1m")
        self.assertEqual(stats["failed"], 50)

    def test_broken_files(self):
        for line, part in {
                "server c": "a name and an address",
                "server c c:1 weight 257": "from 0 to 256",
                "server c c:1 weight": "needs a value",
                "server c c:1 wieght 2": "did you mean weight?",
                "server c c:1 inter 0": "above 0",
                "sever c c:1": "did you mean server?",
                "balance fastest": "leastconn",
                "timeout server 1.5s": "needs a time",
                "timeout sever 1s": "did you mean server?",
                "timeout server 99999999999d": "at most",
                "retries -1": "whole number",
                "retry-on whatever": "conn-failure",
                'acl a path "/x': "not closed",
                "server-template s 5-2 c:1": "from 5",
                "server-template s 2000000000 c:1": "at most 100000 servers",
                "{% for s in servers %}": "template",
                ".if 1": "no .endif",
                ".else": "no .if",
                "backend app\n server c c:1": "another backend",
                "backend b from nowhere": "no defaults section",
                "backend": "needs a name"}.items():
            self.broken(f"{HTTP}{TWO}{line}\n", 8, part)
        self.broken("frontend f\n server a a:1\n", 2, "belongs in a backend")
        self.broken("backend b\n" + "zq\n" * 10001, 10002, "too many")
        self.broken("maxconn 5\nglobal\n", 1, "before the first section")


class Nginx(ImportCase):
    def test_includes_and_inheritance(self):
        result = self.imported(CONFIGS / "site/nginx.conf", "backend=web")
        self.assertEqual(result.err, "")
        self.assertEqual(result.lines[2:], [
            "SERVERS 4",
            "SERVER 0 capacity=50 weight=2 name=192.0.2.1:8000",
            "SERVER 1 name=192.0.2.2",
            'SERVER 2 name="[2001:db8::3]:8000"',
            "SERVER 3 backup=on name=192.0.2.4:8000",
            "DOWN 2",
            "SET policy=nginx-least-conn sticky=off balancers=4",
            "SET eject=1 eject-time=30s eject-on=refusal+error+timeout",
            "SET timeout=90s retries=1 retry-on=refusal+error"])

    def test_each_module_has_its_own_directives(self):
        self.has(self.imported(CONFIGS / "site/nginx.conf", "backend=php"),
                 "policy=ring balancers= eject= retries= timeout=5s")

    def test_defaults(self):
        result = self.read(upstream("server a; server b; server c;"))
        self.has(result, "policy=nginx-round-robin sticky=off eject=1 eject-time=10s queue= "
                         "eject-on=refusal+timeout timeout=1m retries=2 retry-on=refusal+timeout")
        self.assertEqual(result.err, "")

    def test_few_worker_connections(self):
        self.assertIn("only 8 connections", self.read(upstream(outside="events { worker_connections 16; }")).err)
        self.assertEqual(self.read(upstream(outside="events { worker_connections 512; }")).err, "")

    def test_a_lone_server_is_never_ejected(self):
        self.has(self.read(upstream("server a max_fails=2;")), "eject= retries=")
        self.has(self.read(upstream("server a; server b backup;")), "eject=1 retries=1")

    def test_directives(self):
        for inside, expected in {"random;": "policy=random", "hash $uri;": "policy=modulo",
                                 "random two least_conn;": "policy=two-choices",
                                 "queue 9 timeout=70;": "queue=9 queue-timeout=70s"}.items():
            self.has(self.read(upstream(inside + "server a; server b;")), expected)
        self.has(self.read("stream { upstream db { server a:1; server b:1; }\n"
                           "server { proxy_pass db; } }"), "timeout= retries=1 retry-on=refusal")
        lua = "access_by_lua_block { -- it's }\n x = '}' .. [[ } ]] if y then z = {} end }"
        self.has(self.read(upstream(location=lua + " proxy_read_timeout 2;")), "timeout=2s")

    def test_warnings_have_their_lines(self):
        result = self.warns_where_marked("approximate.conf")
        self.has(result, "eject-time=10s timeout=1m")
        self.assertEqual(re.findall(r"weight=(\d+)", result.out), ["256", "128"])

    def test_a_missing_include(self):
        self.assertEqual(self.read(upstream(outside="include mime.types; include m/*.conf;")).err, "")
        self.assertEqual(self.read(upstream(location="include more.conf;")).warned, [8])
        self.broken(upstream("server a; include more.conf;"), 4, "cannot find more.conf")
        self.broken("http {\ninclude sites/*;\n}", 2, "finds no file")

    def test_an_error_names_the_included_file(self):
        self.write("a[1]/nginx.conf", upstream("include pool;"))
        self.write("a[1]/pool", "server a;\nserver b weight=0;\n")
        self.fails("IMPORT a[1]/nginx.conf\n", "a[1]/pool:2: weight needs")

    def test_broken_files(self):
        for inside, part in {
                "server a\nserver b;": "a ; is missing",
                "least_conn\nserver b;": "a ; is missing",
                "server a": "a ; is missing",
                "server;": "needs an address",
                "server a wieght=2;": "unknown parameter",
                "server a fail_timeout=soon;": "needs a time",
                "leastconn; server a;": "did you mean least_conn?",
                'server "a;': "not closed",
                "server a;;": "follows no directive",
                "include lb.cfg;": "include itself",
                "include .;": "no plain file",
                "include */*/*/*;": "wildcards"}.items():
            self.broken(upstream(inside), 4, part)
        self.broken(upstream(location="gzip on\nproxy_read_timeout 5;"), 8, "a ; is missing")
        self.broken(upstream(""), 3, "no servers")
        self.broken(upstream() + "}", 10, "closes no block")
        self.broken("http {\nupstream a { server a; }\n", 1, "no closing }")
        self.broken("a {\n" * 100, 65, "at most 64")

    def test_includes_that_multiply_are_refused(self):
        for level in range(12):
            self.write(f"f{level}", f"include f{level + 1};\n" * 10)
        self.write("f12", "")
        self.fails("IMPORT f0\n", "at most 10000 includes")


class Command(ImportCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(CONFIGS, self.folder, dirs_exist_ok=True)

    def listed(self, script, *arguments):
        self.lbsh(*arguments, stdin=script + "\nSAVE out.lb overwrite=on\n")
        return [line for line in (self.folder / "out.lb").read_text().splitlines()
                if not line.startswith("#")]

    def test_it_shows_what_save_writes_and_that_runs(self):
        for arguments in ("shop.cfg", "approximate.cfg", "site/nginx.conf backend=web"):
            shown = self.ok(f"IMPORT {arguments}\n")
            self.assertEqual(self.listed(f"IMPORT {arguments}"), shown.lines)
            self.assertEqual(self.listed(shown.out), shown.lines)

    def test_no_earlier_setting_leaks_in(self):
        self.assertEqual(self.listed("SET hedge=1s workers=2 capacity=1 seed=5\nIMPORT shop.cfg"),
                         self.listed("IMPORT shop.cfg"))
        self.write("lb.cfg", HTTP + TWO)
        stats = self.stats("RULES dispatch\nIMPORT lb.cfg\nTRAFFIC 9 rate=100 duration=1")
        self.assertEqual(stats["placed"], 9)

    def test_one_undo_takes_it_back_and_an_error_changes_nothing(self):
        before = "SERVERS 2 5\nSET policy=first\nCONNECT a x\n"
        self.assertEqual(self.listed(before + "IMPORT shop.cfg\nUNDO"), self.listed(before))
        self.write("bad.cfg", HTTP + TWO + " server c\n")
        self.write("big.conf", upstream("hash $uri consistent;" + "server a weight=256;" * 500))
        for name, cause in (("bad.cfg", "an address"), ("big.conf", "the ring would have")):
            self.fails(f"IMPORT {name}\n", cause)
            self.assertEqual(self.listed(f"{before}IMPORT {name}", "--keep-going"),
                             self.listed(before))

    def test_several_backends_are_listed(self):
        self.fails("IMPORT several.cfg\n", "backend=", "reports, plain, api, cache")
        self.fails("IMPORT site/nginx.conf backend=www\n", "www", "php, web")
        self.fails("IMPORT shop.cfg backend=stats\n", "shop.cfg:36: ", "no servers")

    def test_other_files(self):
        for text, part in {"": "nothing in this file", "a,b\n1,2\n": "no configuration of",
                           "events {}\nuser www;\n": "no upstream"}.items():
            self.write("lb.cfg", text)
            self.fails("IMPORT lb.cfg\n", part)
        self.write("lb.cfg", gzip.compress((b"#" * 1023 + b"\n") * 17000))
        self.fails("IMPORT lb.cfg\n", "at most 16 MiB")

    def test_files_as_people_save_them(self):
        for name in ("shop.cfg", "approximate.conf"):
            text = (CONFIGS / name).read_text()
            plain = self.read(text)
            for form in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"),
                         text.replace("    ", "\u00a0\t").rstrip().encode(),
                         text.replace("# ", "# caf\u00e9 ", 1).encode("latin-1")):
                result = self.read(form)
                self.assertEqual((result.out, result.err), (plain.out, plain.err))

    def test_names_stay_names(self):
        for name in (r"a\nQUIT", r"a\ weight=9", r"\x1b[2J", "\"a'b\""):
            self.write("lb.cfg", f"{HTTP} server {name} a:1\n")
            self.assertNotIn("\x1b", self.fails("IMPORT lb.cfg\n", "lb.cfg:6: ", "ASCII").err)
        names = ["1", "0-1", "srv.a", r"\#x", "x", "x", "x~5"]
        result = self.read(HTTP + "".join(f" server {name} a:1\n" for name in names))
        self.assertEqual([line.partition("name=")[2].strip('"') for line in result.pool[1:]],
                         ["server-1", "server-0-1", "server-srv.a", "#x", "x", "x~5", "x~5~6"])
        self.assertEqual(self.listed(result.out), result.lines)

    def test_safe_reads_only_named_files(self):
        self.write("lb.conf", upstream("include pool*;"))
        self.write("pool-secret", "server a;")
        self.fails("IMPORT lb.conf\n", "--safe refuses to read lb.conf", arguments=["--safe"])
        start = ["--safe", "-c", "IMPORT lb.conf", "-c", "QUIT", "lb.conf"]
        refused = self.lbsh(*start)
        self.assertIn("lb.conf:4: --safe refuses to read pool*", refused.err)
        self.assertNotIn("secret", refused.err)
        self.assertIn("name=a", self.lbsh(*start, "pool-secret").out)


class Timed(Case):
    def test_it_predicts_the_real_programs(self):
        runs = sorted(path.parent for path in TIMED.glob("*/world.lb"))
        self.assertEqual(len(runs), 8)
        for run in runs:
            config = next(path for path in run.iterdir() if path.suffix in (".cfg", ".conf"))
            result = self.ok("", "--format", "json", "--quiet", "-c", f"IMPORT '{config}'",
                             run / "world.lb", "-c", "STATS", "-c", "STATS servers")
            self.assertNotIn("warning", result.err)
            (stats,), servers = result.json()[-2:]
            for real in csv.DictReader((run / "real.tsv").read_text().splitlines(), delimiter="\t"):
                with self.subTest(run.name, run=real["run"]):
                    for figure, share in (("mean_time", 0.05), ("p99", 0.1), ("failed", 0.3)):
                        self.assertAlmostEqual(stats[figure], float(real[figure]),
                                               delta=share * float(real[figure]), msg=figure)
                    for server, tries in zip(servers, real["tries"].split()):
                        self.assertAlmostEqual(server["tries"], int(tries),
                                               delta=0.03 * int(real["requests"]))


if __name__ == "__main__":
    unittest.main()
