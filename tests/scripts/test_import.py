"""IMPORT. The files in tests/configs pass `haproxy -c` (2.6) and `nginx -t` (1.22), but for the
dumps, the template, the parts of configurations, and those that need Lua or HAProxy 3."""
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
        result = self.ok(f"IMPORT '{path}' {options}\nLIST\n")
        end = result.lines.index("LIST shows the commands that make this pool.")
        result.summary, result.commands = result.lines[:end], result.lines[end + 1:]
        result.settings = dict(word.split("=") for line in result.commands[2:]
                               if line.startswith("SET ") for word in line.split()[1:])
        result.pool = [line for line in result.commands[2:] if not line.startswith("SET ")]
        result.warned = [int(line) for line in re.findall(r":(\d+): warning: ", result.err)]
        result.noted = [int(line) for line in re.findall(r":(\d+): note: ", result.err)]
        self.assertNotIn("idle-setting", result.err)
        return result

    def read(self, text, options=""):
        return self.imported(self.write("lb.cfg", text), options)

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
        self.assertEqual(result.commands[2:], [
            "SERVERS 5",
            "SERVER 0 capacity=60 weight=3 name=big",
            "SERVER 1 capacity=20 name=small",
            "SERVER 2 capacity=20 name=leaving",
            "SERVER 3 capacity=20 name=new4",
            "SERVER 4 capacity=20 name=new5",
            "DRAIN 2",
            "DOWN 3-4",
            "SET policy=haproxy-leastconn sticky=off proxy=haproxy",
            "SET queue=unlimited queue-timeout=1.5s slow-start=30s front-maxconn=4000",
            "SET health=500ms health-fall=2 health-rise=2 health-timeout=1s",
            "SET timeout=20s connect-timeout=3s",
            "SET retries=2 retry-on=refusal redispatch=on"])
        self.assertEqual(result.summary, [
            "HAProxy backend shop has 5 servers.",
            "  servers    big, small, leaving and 2 more; 1 drained; 2 down",
            "  algorithm  haproxy-leastconn, with weights from 1 to 3",
            "  limits     20 to 60 at once on each server, with a queue; 4000 at once in all",
            "  checks     a request every 500ms; down after 2, up after 2",
            "  time-outs  20s of silence from a server; 1.5s in the queue",
            "  retries    up to 2, with redispatch, after refusal"])

    def test_which_defaults_apply(self):
        for backend, expected in {
                "reports": "policy=haproxy-static-rr retries=5 timeout=2h redispatch=on streams=",
                "plain": "policy=haproxy-roundrobin retries=3 retry-on=refusal timeout= health= "
                         "queue=unlimited redispatch= connect-timeout=250ms streams=on",
                "api": "policy=first timeout=1m redispatch= retry-on=refusal+timeout+503",
                "cache": "policy=haproxy-bounded-ring bound=1.5 retries="}.items():
            with self.subTest(backend):
                self.has(self.imported(CONFIGS / "several.cfg", f"backend={backend}"), expected)

    def test_default_server_reaches_only_later_servers(self):
        self.assertEqual(self.imported(CONFIGS / "several.cfg", "backend=plain").pool[1:],
                         ["SERVER 0 name=a", "SERVER 1 weight=7 name=b"])

    def test_directives(self):
        for lines, expected in {
                "balance random": "policy=haproxy-random choices=2",
                "balance random(3)": "policy=haproxy-random choices=3",
                "balance random(1)": "policy=haproxy-random choices=1",
                "balance hdr(host)": "policy=haproxy-map",
                "balance source\nhash-type consistent sdbm": "policy=haproxy-ring",
                "retry-on none": "retries=",
                "mode tcp\nretry-on all-retryable-errors": "retry-on=refusal",
                "mode tcp\ntimeout server 1s\ntimeout tunnel 1d": "timeout=24h stream-timeout=",
                "timeout server 1s\ntimeout tunnel 1d": "timeout=1s stream-timeout=24h streams=",
                "retry-on 503\nhttp-request disable-l7-retry if METH_POST": "retry-posts=off",
                "retry-on 503\nhttp-request disable-l7-retry unless METH_GET": "retry-posts=off",
                "retry-on 503\nhttp-request disable-l7-retry if { method PUT POST }": "retry-posts=off",
                "retry-on 503\nhttp-request disable-l7-retry if METH_GET": "retry-posts=",
                "retry-on conn-failure 503\nhttp-request disable-l7-retry": "retry-on=refusal",
                "default-server check": "health=2s health-kind=",
                "default-server check\nno option httpchk": "health-kind=tcp",
                "default-server check\noption tcp-check\ntcp-check connect": "health-kind=tcp",
                "default-server check\noption tcp-check\ntcp-check expect string OK": "health-kind=",
                "balance static-rr\ndefault-server slowstart 9s": "slow-start=",
                "option redispatch 0": "redispatch= retries=3",
                "srvtimeout 1500us": "timeout=2ms",
                "timeout server 0": "timeout=",
                "timeout connect 4s\ndefault-server maxconn 5": "queue=unlimited connect-timeout=4s",
                "timeout queue 4s": "queue=unlimited queue-timeout=4s",
                "default-server inter 1s": "health=",
                "default-server check observe layer7 error-limit 4 on-error mark-down":
                    "health=2s eject=4 on-error=mark-down eject-on=refusal+timeout+reset+500+502+503+504",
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
        for binds, limit in (("bind :1 maxconn 9", 9), ("bind :1 maxconn 9\nbind :2", ""),
                             ("bind :1 maxconn 60\nbind :2 maxconn 60", 120),
                             ("bind :1 maxconn 900\nmaxconn 9", 9),
                             ("bind :1 maxconn 900\nglobal\nmaxconn 7\nnbproc 2", 14)):
            result = self.read(f"{HTTP}{TWO}frontend f\ndefault_backend app\n{binds}\n")
            self.has(result, f"front-maxconn={limit}")
            self.assertEqual(result.warned, [])

    def test_the_default_algorithm_goes_by_the_version(self):
        for options, policy, noted in (("", "roundrobin", [3]), ("version=3.2.9", "roundrobin", []),
                                       ("version=3.3", "random", []), ("version=3.4.1-1+deb", "random", [])):
            result = self.imported(CONFIGS / "no-balance.cfg", options)
            self.assertEqual((result.settings["policy"], result.noted, result.warned),
                             (f"haproxy-{policy}", noted, []))
        self.has(self.read(f"{HTTP}balance roundrobin\n{TWO}", "version=3.3"), "policy=haproxy-roundrobin")
        self.has(self.read(f"{HTTP}balance\n{TWO}", "version=3.3"), "policy=haproxy-random")
        self.assertEqual(self.read(f"{HTTP} server a a:1\n server b b:1 backup\n").err, "")

    def test_what_else_goes_by_the_version(self):
        text = f"listen app\n.if version_atleast(2.4)\nretries 7\n.else\nretries 8\n.endif\n{TWO}"
        self.has(self.read(text, "version=2.4"), "retries=7 front-maxconn=")
        self.has(self.read(text, "version=1.8"), "retries=8 front-maxconn=2000")
        self.assertEqual(self.read(text, "version=2.2").err, "")
        self.assertIn("unless version= settles it", self.read(text).err)
        for version in ("3", "latest", "3.x", "1.22.1", "3.3.", "99999999999999999999.1"):
            self.fails(f"IMPORT lb.cfg version={version}\n", "a release of HAProxy, such as 3.3")

    def test_rules_that_are_left_out(self):
        self.assertEqual(self.imported(CONFIGS / "frontend-rules.cfg").warned, [10, 11, 12, 13, 18])
        for rules, warned in {
                "acl busy be_conn(app) gt 9\nhttp-request redirect location /later if busy": [10],
                "tcp-request connection reject if { src_conn_cur gt 3 }": [9],
                "http-request tarpit if { src,table_http_req_cnt(t) gt 3 }": [9],
                "use_backend canary if { rand(100) lt 5 }": [9],
                "use_backend app if !{ srv_is_up(old/a) }": [9],
                "use_backend spare if { nbsrv(old) lt 1 }": [],
                "use_backend api if { path_beg /api }": [],
                "http-request deny if { path /admin }": [],
                "redirect scheme https if !{ ssl_fc }": []}.items():
            with self.subTest(rules):
                self.assertEqual(self.read(f"{HTTP}{TWO}frontend f\n{rules}\ndefault_backend app\n").warned, warned)
                if "use_backend app" not in rules:
                    self.assertEqual(self.read(f"{HTTP}{TWO}frontend f\n{rules}\n").warned, [])

    def test_a_check_of_a_role(self):
        result = self.imported(CONFIGS / "role-check.cfg")
        self.assertEqual(result.warned, [6])
        self.assertIn("one server only", result.err)
        for lines, warned in {"option httpchk OPTIONS /master": [6], "http-check send uri /leader?x": [6],
                              "option tcp-check\ntcp-check expect string role:master": [7],
                              "option httpchk /primary\noption httpchk /health": [],
                              "option httpchk /masterpiece": []}.items():
            self.assertEqual(self.read(f"{HTTP}{lines}\ndefault-server check\n{TWO}").warned, warned, lines)

    def test_a_healthcheck_section(self):
        result = self.imported(CONFIGS / "healthcheck-section.cfg")
        self.assertEqual(result.err, "")
        self.has(result, "health=2s health-kind=")
        pool = f"{HTTP}default-server check healthcheck h\n{TWO}"
        self.has(self.read(f"{pool}healthcheck h\ntype tcp-check\n"), "health-kind=tcp")
        self.assertEqual(self.read(f"{pool}healthcheck h\ntype httpchk GET /primary\n").warned, [10])
        self.broken(pool, 6, "no healthcheck section is called 'h'")

    def test_later_directives_are_named_where_they_matter(self):
        self.assertEqual(self.imported(CONFIGS / "init-state.cfg").warned, [5, 6])
        for lines, warned in {"default-server check init-state up": [],
                              "balance uri\nhash-preserve-affinity maxconn": [],
                              "balance uri\nhash-type consistent\ndefault-server hash-key addr": [8],
                              "balance source\nhash-type consistent djb2 avalanche": [],
                              "balance uri\nhash-type consistent djb2 avalanche": [7],
                              "balance uri depth 2": []}.items():
            self.assertEqual(self.read(f"{HTTP}{lines}\n{TWO}").warned, warned, lines)
        self.broken(f"{HTTP}balance uri len 8 depth\n{TWO}", 6, "depth needs a whole number from 1")

    def test_a_pool_for_websockets(self):
        acl = "acl is_ws hdr(Upgrade) -i WebSocket\n"
        for own, front, streams in (
                ("", acl + "use_backend app if is_ws", "on"),
                ("", "use_backend app if { req.hdr(connection) -i upgrade }", "on"),
                ("", acl + "use_backend app if !is_ws", ""),
                ("", acl + "use_backend app unless is_ws", ""),
                ("", acl + "use_backend app if is_ws\ndefault_backend app", ""),
                ("timeout tunnel 1h\n" + acl, "default_backend app", "on"),
                ("timeout tunnel 1h\n", acl + "use_backend other if is_ws\ndefault_backend app", "")):
            with self.subTest(own=own, front=front):
                self.has(self.read(f"{HTTP}{own}{TWO}frontend f\n{front}\n"), f"streams={streams}")
        for name, streams in (("chat_ws", "on"), ("news", "")):
            self.has(self.read(f"backend {name}\nmode http\ntimeout tunnel 1h\n{TWO}"), f"streams={streams}")

    def test_other_backends_get_no_warnings(self):
        self.write("lb.cfg", f"{HTTP}{TWO}backend other\n cookie S\n use-server a if x\n{TWO}")
        self.assertEqual(self.imported("lb.cfg", "backend=app version=2.6").err, "")

    def test_only_the_first_backup_is_used(self):
        pool = " server a a:1 disabled\n server b b:1 backup\n server c c:1 backup\n"
        for option, expected in (("", [0, 4, 0]), (" option allbackups\n", [0, 2, 2])):
            self.write("lb.cfg", HTTP + option + pool)
            rows = self.report("IMPORT lb.cfg\nTRAFFIC 4 rate=1 duration=1\nSTATS servers\n")
            self.assertEqual([row["tries"] for row in rows], expected)

    def test_without_redispatch_a_retry_meets_the_same_server(self):
        self.has(self.read("backend app\n" + TWO), "proxy=haproxy redispatch=")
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
        self.assertEqual(result.commands[2:], [
            "SERVERS 4",
            "SERVER 0 capacity=50 weight=2 name=192.0.2.1:8000",
            "SERVER 1 name=192.0.2.2",
            'SERVER 2 name="[2001:db8::3]:8000"',
            "SERVER 3 backup=on name=192.0.2.4:8000",
            "DOWN 2",
            "SET policy=nginx-least-conn sticky=off balancers=4 proxy=nginx",
            "SET eject=1 eject-time=30s",
            "SET timeout=90s",
            "SET retries=1 retry-on=refusal+reset+503"])

    def test_each_module_has_its_own_directives(self):
        self.has(self.imported(CONFIGS / "site/nginx.conf", "backend=php"),
                 "policy=ring balancers= eject= retries= timeout=5s")

    def test_defaults(self):
        result = self.read(upstream("server a; server b; server c;"))
        self.has(result, "policy=nginx-round-robin sticky=off eject=1 eject-time=10s queue= "
                         "streams= timeout=1m retries=all retry-on=refusal+timeout+reset")
        self.assertEqual(result.err, "")

    def test_few_worker_connections(self):
        self.assertIn("only 8 connections", self.read(upstream(outside="events { worker_connections 16; }")).err)
        self.assertEqual(self.read(upstream(outside="events { worker_connections 512; }")).err, "")

    def test_a_lone_server_is_never_ejected(self):
        script = "IMPORT lb.cfg\nFAULT a crash for=1.5s\nTRAFFIC 5 gap=const(1) duration=const(0.1)\nWAIT 1m"
        self.assertIn("  retries    none", self.read(upstream("server a;")).summary)
        self.assertEqual(self.report(script + "\nSTATS servers")[0]["tries"], 5)
        self.read(upstream("server a; server b backup;"))
        self.assertEqual([row["tries"] for row in self.report(script + "\nSTATS servers")], [1, 5])

    def test_directives(self):
        for inside, expected in {"random;": "policy=nginx-random choices=1", "hash $uri;": "policy=nginx-hash",
                                 "random two least_conn;": "policy=nginx-random choices="}.items():
            self.has(self.read(upstream(inside + "server a; server b;")), expected)
        self.has(self.read(upstream("queue 9 timeout=70; server a max_conns=1;")), "queue=9 queue-timeout=70s")
        tcp = "upstream db { server a:1; server b:1; }\nserver { proxy_pass db; %s }\n"
        self.has(self.read("stream { %s }" % (tcp % "")), "streams=on timeout=10m retries=all retry-on=refusal")
        self.has(self.read(tcp % "proxy_timeout 3s;"), "streams=on timeout=3s")
        lua = "access_by_lua_block { -- it's }\n x = '}' .. [[ } ]] if y then z = {} end }"
        self.has(self.read(upstream(location=lua + " proxy_read_timeout 2;")), "timeout=2s")

    def test_warnings_have_their_lines(self):
        result = self.warns_where_marked("approximate.conf")
        self.has(result, "eject-time=10s timeout=1m")
        self.assertEqual(re.findall(r"weight=(\d+)", result.out), ["256", "128"])

    def test_the_version(self):
        self.has(self.read(upstream(), "version=1.9.12"), "retry-posts=on")
        self.has(self.read(upstream(), "version=1.10"), "retry-posts=")
        self.fails("IMPORT lb.cfg version=3.3\n", "a release of nginx, such as 1.22.1")

    def test_workers_are_asked_for_only_where_they_matter(self):
        calm = "server a max_fails=0; server b max_fails=0;"
        for inside, warned, noted in (("least_conn; server a; server b;", [1], []),
                                      ("server a max_conns=1;", [1], []),
                                      ("server a; server b;", [], [1]), (calm, [], [1]),
                                      ("ip_hash;" + calm, [], []), ("server a;", [], []),
                                      ("zone z 1m; least_conn; server a; server b;", [], [])):
            with self.subTest(inside):
                text = upstream(inside, outside="worker_processes auto;")
                result = self.read(text)
                self.assertEqual((result.warned, result.noted), (warned, noted))
                settled = self.read(text, "cores=8")
                self.has(settled, "balancers=8" if warned + noted else "balancers=")
                self.assertEqual("changes nothing" in settled.err, not warned + noted)
                self.assertNotIn("assumed", settled.err)
        self.has(self.read(upstream(outside="worker_processes 2;"), "cores=8"), "balancers=2")
        self.has(self.read("upstream u { server a; server b; }", "cores=3"), "balancers=3")
        self.fails("IMPORT lb.cfg cores=0\n", "cores")

    def test_a_dump(self):
        result = self.imported(CONFIGS / "dump-inherit.txt")
        self.assertEqual(result.err, "")
        self.has(result, "timeout=7s retries=")
        self.has(self.imported(CONFIGS / "dump-banner.txt"), "balancers=4")

    def test_a_dump_is_read_without_the_disk(self):
        self.write("pool/0.conf", "server disk;")
        dump = (f"$ nginx -T\n# configuration file {self.folder}/nginx.conf:\n"
                "http { upstream u { include pool/*.conf; } }\n\n"
                f"# configuration file {self.folder}/pool/2.conf:\nserver b;\n\n"
                f"# configuration file {self.folder}/pool/deep/3.conf:\nserver c;\n\n"
                f"# configuration file {self.folder}/pool/1.conf:\nserver a%s;\n"
                "nginx: configuration file nginx.conf test is successful\n")
        self.assertEqual(self.read(dump % "").pool[1:], ["SERVER 0 name=a", "SERVER 1 name=b"])
        self.broken(dump % " weight=0", 12, "weight needs")
        self.broken(dump % "; include pool/1.conf", 12, "include itself")

    def test_one_name_in_http_and_stream(self):
        path = CONFIGS / "same-name-http-stream.conf"
        result = self.imported(path)
        self.assertEqual(result.pool[0], "SERVERS 3")
        self.has(result, "streams= timeout=1m")
        self.assertIn(":7: note: http's upstream was taken; backend=stream/pool", result.err)
        result = self.imported(path, "backend=stream/pool")
        self.assertEqual((result.pool[0], result.err), ("SERVERS 1", ""))
        self.has(result, "streams=on timeout=10m")
        self.assertEqual(self.imported(path, "backend=http/pool").err, "")
        self.fails(f"IMPORT '{CONFIGS}/websocket.conf' backend=stream/live\n", "stream has no upstream")
        self.broken("http { upstream a { server a; }\nupstream a { server a; } }\n"
                    "stream { upstream a { server a:1; } }", 2, "another upstream")

    def test_websockets(self):
        traffic = "TRAFFIC 20 rate=1 duration=10m\nWAIT 1h"
        self.assertEqual(self.stats(f"IMPORT '{CONFIGS}/websocket.conf'\n{traffic}")["failed"], 0)
        self.read(upstream())
        self.assertEqual(self.stats(f"IMPORT lb.cfg\n{traffic}")["failed"], 20)
        upgrade = "proxy_set_header Upgrade $http_upgrade;"
        self.has(self.read(upstream(outside=upgrade)), "streams=on")
        self.has(self.read(upstream(outside=upgrade, location="proxy_set_header Host h;")), "streams=")
        self.has(self.read(upstream(location='proxy_set_header Upgrade "";')), "streams=")
        mixed = self.read(upstream(location=f"location /ws {{ {upgrade} proxy_read_timeout 1h; proxy_pass http://app; }}"))
        self.has(mixed, "streams= timeout=1m stream-timeout=1h")
        self.assertEqual((mixed.warned, mixed.noted), ([], [8]))

    def test_lua_picks_the_servers(self):
        self.assertIn(":3: warning: Lua picks the servers, and 0.0.0.1 is none",
                      self.imported(CONFIGS / "lua-placeholder.conf").err)
        self.assertIn("need not be those", self.read(upstream("server a; server b; balancer_by_lua_file x;")).err)

    def test_a_fallback_is_left_out(self):
        self.assertEqual(self.read(upstream(location="error_page 502 504 = @old;")).warned, [8])
        self.assertEqual(self.read(upstream(location="error_page 502 504 /50x.html;")).warned, [])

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

    def test_list_has_what_save_writes_and_that_runs(self):
        for name, options in (("shop.cfg", ""), ("approximate.cfg", ""), ("site/nginx.conf", "backend=web")):
            commands = self.imported(name, options).commands
            self.assertEqual(self.listed(f"IMPORT {name} {options}"), commands)
            self.assertEqual(self.listed("\n".join(commands)), commands)
            self.assertEqual(self.ok("\n".join(commands)).err, "")

    def test_its_own_settings_are_never_called_idle(self):
        script = "IMPORT shop.cfg\nSET retries=0 health=off %s\nTRAFFIC 5 rate=1 duration=1\n"
        self.assertNotIn("idle-setting", self.ok(script % "").findings())
        self.assertIn("idle-setting", self.ok(script % "health-fall=9").findings())
        self.assertEqual(self.read(f"{HTTP}balance first\nserver a a:1 weight 5\n{TWO}").pool[1], "SERVER 0 name=a")

    def test_a_template_is_refused(self):
        advice = "this is a template; import the file that is made from it"
        self.fails("IMPORT template-loop.conf.j2\n", "template-loop.conf.j2:2: " + advice)
        for inside in ("server {{ host }}:80;", "<% @hosts.each do |h| %>\nserver <%= h %>;", "${SERVERS}",
                       "{{- range .Servers }}\nserver {{ . }};\n{{- end }}"):
            self.broken(upstream(inside), 4, advice)
        self.broken(f"{HTTP} server {{{{ name }}}} a:1\n", 6, advice)
        self.broken("{{ include 'pool' }}\n", 1, advice)
        self.write("lb.cfg", f"frontend f\nbind {{{{ ip }}}}:80\n{HTTP}{TWO}backend b\n{TWO}")
        self.fails("IMPORT lb.cfg\n", "choose one with backend=")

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
        self.assertEqual(self.listed("\n".join(result.commands)), result.commands)

    def test_safe_reads_only_named_files(self):
        self.write("lb.conf", upstream("include pool*;"))
        self.write("pool-secret", "server a;")
        self.fails("IMPORT lb.conf\n", "--safe refuses to read lb.conf", arguments=["--safe"])
        start = ["--safe", "-c", "IMPORT lb.conf", "-c", "QUIT", "lb.conf"]
        refused = self.lbsh(*start)
        self.assertIn("lb.conf:4: --safe refuses to read pool*", refused.err)
        self.assertNotIn("secret", refused.err)
        self.assertIn("servers    a\n", self.lbsh(*start, "pool-secret").out)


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
