"""REPLAY, on logs of the real proxies and on small files."""
import csv
import gzip
import random
import re
import unittest

from harness import TOP, Case

LOGS = TOP / "tests" / "logs"
SMALL = "start,duration,user\n10,4,ann\n12,4,bob\n11,4,ann\n20,1,cy\n"


def replay(name, options=""):
    return f'REPLAY "{LOGS / name}" {options}\n'


class RealLogs(Case):
    def test_every_expected_figure(self):
        rows = list(csv.DictReader((LOGS / "expected.tsv").read_text().splitlines(), delimiter="\t"))
        self.assertEqual(len(rows), 8)
        for row in rows:
            with self.subTest(row["file"]):
                if row["peak"] == "-":
                    self.fails(replay(row["file"]), f"skipped {row['lines']} lines")
                else:
                    self.check(row)

    def check(self, row):
        script = f"RULES dispatch\nSERVERS {row['k']}\n" + replay(row["file"])
        account = self.ok(script).err
        self.assertIn(f"{row['usable']} requests, span", account)
        self.assertIn(f"peak concurrency {row['peak']}", account)
        self.assertEqual(f"skipped {row['skipped']} lines" in account, row["skipped"] != "0")
        stats = self.stats(script)
        self.assertEqual((stats["requests"], stats["rejected"]),
                         (int(row["usable"]), int(row["dropped"])))
        self.assertEqual(self.report(script + "SIZE rejected=0")[0]["servers"], int(row["peak"]))

    def test_gzip_reads_the_same(self):
        self.write("log.gz", gzip.compress((LOGS / "haproxy-http.log").read_bytes()))
        self.assertEqual(self.stats("REPLAY log.gz"), self.stats(replay("haproxy-http.log")))

    def test_whole_seconds_draw_a_warning(self):
        self.assertIn("add $msec", self.ok(replay("nginx-request-time.log")).err)
        self.assertNotIn("warning", self.ok(replay("nginx-rt-msec.log")).err)

    def test_missing_durations_can_be_assumed(self):
        self.fails(replay("nginx-combined.log"), "log_format", "assume=")
        stats = self.stats(replay("nginx-combined.log", "assume=const(200ms)"))
        self.assertEqual((stats["requests"], stats["max_time"]), (402, 0.2))

    def test_a_key_and_filters(self):
        self.assertEqual(self.stats(replay("haproxy-http.log", "backend=app"))["requests"], 394)
        self.fails(replay("haproxy-http.log", "backend=other"), "no usable request")
        by_client = self.stats(replay("haproxy-http.log", "object=client status=200"))
        self.assertLess(by_client["requests"], 394)

    def test_a_log_is_not_told_to_warm_up(self):
        self.assertNotIn("steady", self.ok(replay("haproxy-tcp.log") + "STATS").err)
        self.assertIn("without bound",
                      self.ok("SET workers=1\n" + replay("haproxy-tcp.log") + "STATS").err)


class OtherFormats(Case):
    """Small logs, written after each format's own documents."""
    # Where two readings fit: what the message advises, which has to give the right figures.
    ADVICE = {"nginx-json-time.jsonl": ("with end=", "end=timestamp"),
              "compact-date.csv": ("time-format=ymd",) * 2,
              "two-digit-year.csv": ("time-format=ymd",) * 2,
              "apache-D.log": ("as=apache",) * 2}

    def test_every_expected_figure(self):
        rows = list(csv.DictReader((LOGS / "formats" / "expected.tsv").read_text().splitlines(),
                                   delimiter="\t"))
        self.assertEqual(len(rows), 33)
        for row in rows:
            name, options = "formats/" + row["file"], row["options"].strip("-")
            with self.subTest(name):
                if row["may_ask"] == "must":
                    self.fails(replay(name), "rounded")
                    continue
                if row["file"] in self.ADVICE:
                    advice, options = self.ADVICE[row["file"]]
                    self.assertIn(advice, self.lbsh(stdin=replay(name)).err)
                script = "SERVERS 9\n" + replay(name, options)
                stats = self.stats(script)
                self.assertEqual(stats["requests"], int(row["requests"]))
                self.assertAlmostEqual(stats["mean_time"], float(row["mean_time"]), 5)
                self.assertAlmostEqual(self.report(script + "AT +1 UP 0\nAT")[0]["time"] - 1,
                                       float(row["span"]), 5)

    def test_keys(self):
        for name, key in ("traefik-client-port.jsonl", "client"), ("haproxy-cookie-quote.log", "path"):
            self.assertIn(", 1 object\n", self.ok(replay("formats/" + name, "object=" + key)).err)

    def test_a_queue_points_to_fit(self):
        self.assertIn("7 of 8 requests waited", self.ok(replay("formats/haproxy-queued.log")).err)
        self.assertIn("FIT counts", self.ok(replay("formats/haproxy-queue-timeout.log")).err)

    def test_only_servers_that_differ_by_more_than_chance_point_to_fit(self):
        draw = random.Random(1)
        for slowness, backend, differ in (1, "app", False), (1.5, "app", True), (1.5, "db", False):
            self.write("log.csv", "start,duration,server,backend\n" + "".join(
                f"{i},{draw.expovariate(1):.4f},a,app\n"
                f"{i},{draw.expovariate(1) * slowness:.4f},b,{backend}\n" for i in range(500)))
            self.assertEqual("FIT" in self.ok("REPLAY log.csv").err, differ)

    def test_a_repeated_hour_without_a_zone_draws_a_warning(self):
        lines = (LOGS / "formats" / "haproxy-dst-autumn.log").read_text().splitlines(True)
        self.write("log", "".join(line.split(": ", 1)[1] for line in lines))
        self.assertIn("go back by up to an hour at line 4", self.ok("REPLAY log").err)

    def test_the_advised_pattern_works_and_is_saved(self):
        self.write("log", "2026-03-04T10:00:01Z 250\n2026-03-04T10:00:02Z 750\n")
        pattern = re.search("pattern='.*?'", self.lbsh(stdin="REPLAY log").err)[0]
        self.ok(f"REPLAY log {pattern} since=1s\nSAVE saved.lb")
        self.assertEqual(self.stats("SOURCE saved.lb")["mean_time"], 0.75)


class Outages(Case):
    """Requests that failed for real are no drops of the replay, so it has to speak of them."""
    HTTP = 'a:1 [25/Dec/2026:11:25:%02d.338] www {} 9 - - ---- 1/1/0/0/0 0/0 "GET / HTTP/1.1"\n'
    TCP = "a:1 [25/Dec/2026:11:25:%02d.338] www {} 9 -- 1/1/0/0/0 0/0\n"
    SERVED = "app/s1 0/0/0/5/5 200"
    NO_SERVER = "app/<NOSRV> 0/-1/-1/-1/0 503"

    def account(self, form, good, bad, bad_count=48, options="", header=""):
        """Replays 50 lines, one a second."""
        self.write("log", header + "".join(form.format(bad if second < bad_count else good) % second
                                           for second in range(50)))
        return " ".join(self.ok(f"REPLAY log {options}\nEXPECT drop_rate < 1%\n").err.split())

    def test_requests_without_a_server_are_left_out_with_a_warning(self):
        for form, good, bad, count in ((self.HTTP, self.SERVED, self.NO_SERVER, 48),
                                       (self.HTTP, self.SERVED, self.NO_SERVER, 1),
                                       (self.TCP, "app/s1 0/0/5", "app/<NOSRV> -1/-1/0", 48)):
            with self.subTest(bad, count=count):
                self.assertIn(f"warning: {count} of 50 requests reached no server; the figures "
                              "leave such requests out", self.account(form, good, bad, count))
                self.assertEqual(self.stats("REPLAY log")["requests"], 50 - count)

    def test_only_the_chosen_requests_count(self):
        other = self.NO_SERVER.replace("app", "old")
        for bad, options, warns in ((self.NO_SERVER, "backend=app", True),
                                    (other, "backend=app", False),
                                    (self.NO_SERVER, "status=200", False),
                                    ("app/s1 0/0/-1/-1/5 503", "status=200", False)):
            with self.subTest(bad, options=options):
                account = self.account(self.HTTP, self.SERVED, bad, options=options)
                self.assertEqual("warning" in account, warns, account)

    def test_what_the_proxy_served_itself_is_no_outage(self):
        for own in ("www/<NOSRV> 0/-1/-1/-1/0 301", "www/<STATS> 0/-1/-1/-1/0 200"):
            with self.subTest(own):
                self.assertNotIn("warning", self.account(self.HTTP, self.SERVED, own))

    def test_failures_replayed_as_served_draw_a_warning_in_every_format(self):
        nginx = ('a - - [25/Dec/2026:11:26:21 +0000] "GET / HTTP/1.1" {} 9 "-" "-" rt=0.005 '
                 "msec=17981979%02d.642\n")
        for header, form, good, bad in (
                ("", self.HTTP, self.SERVED, "app/s1 0/0/0/-1/5 504"),
                ("", self.HTTP, self.SERVED, "app/s1 0/0/-1/-1/5 -1"),
                ("", self.TCP, "app/s1 0/0/5", "app/s1 0/-1/5"),
                ("", nginx, 200, 502),
                ("", '{{"start":%d,"duration":0.005,"status":{}}}\n', 200, 500),
                ("start,duration,status\n", "%d,0.005,{}\n", 404, 503),
                ("timeStamp,elapsed,responseCode\n", "17981979%02d642,5,{}\n", 200,
                 "Non HTTP response code: java.net.ConnectException")):
            with self.subTest(form, bad=bad):
                self.assertIn("warning: 48 of 50 requests failed in the log",
                              self.account(form, good, bad, header=header))
                self.assertEqual(self.stats("REPLAY log")["requests"], 50)
                few = self.account(form, good, bad, 2, header=header)
                self.assertIn("2 of 50 requests failed in the log", few)
                self.assertNotIn("warning", few)


class InTheScenario(Case):
    def setUp(self):
        super().setUp()
        self.write("small.csv", SMALL)

    def test_starts_at_the_present_time_and_can_go_faster(self):
        for options, clock in (("", 110), ("faster=2", 105)):
            script = f"WAIT 100\nREPLAY small.csv {options}\n"
            self.assertEqual(self.report(script + "AT +1 UP 0\nAT")[0]["time"], clock + 1)
            self.assertEqual(self.stats(script)["max_time"], 4)

    def test_objects_pin(self):
        rows = self.report("SERVERS 3\nREPLAY small.csv object=user\nSTATS servers")
        self.assertEqual([row["peak_load"] for row in rows], [2, 1, 0])

    def test_at_why_compare_and_plot(self):
        script = "SERVERS 3\nAT 1.5 DOWN 0\nREPLAY small.csv\n"
        self.assertEqual(self.stats(script)["rerouted"], 1)
        self.assertIn("rerouted to server 2", self.ok(script + "WHY request:0").out)
        self.assertEqual([row["rejected"] for row in self.report(script + "COMPARE capacity=1,2")],
                         [1, 0])
        self.assertEqual(max(row["y"] for row in self.report(script + "PLOT active")), 3)

    def test_undo(self):
        self.assertEqual(self.stats("REPLAY small.csv\nREPLAY small.csv\nUNDO"),
                         self.stats("REPLAY small.csv"))

    def test_save_names_the_file_and_notices_a_change(self):
        self.write("my log.csv", SMALL)
        expected = self.stats('SERVERS 2 1\nREPLAY "my log.csv" object=user unit=500ms faster=4\n'
                              "SAVE saved.lb")
        self.assertEqual(self.stats("SOURCE saved.lb"), expected)
        self.assertNotIn("has changed", self.ok("SOURCE saved.lb").err)
        self.write("my log.csv", SMALL + "21,1,di\n")
        self.assertIn("has changed", self.ok("SOURCE saved.lb").err)

    def test_a_spreadsheets_file(self):
        self.write("sheet.csv", 'Calls in May\r\n\r\nSTART;"Duration"\r\n'
                   '13.05.2024 09:00:01,5;"2,25"\r\n;\r\n13.05.2024 09:00:00;1,75\r\n')
        stats = self.stats("REPLAY sheet.csv")
        self.assertEqual((stats["requests"], stats["peak_active"], stats["mean_time"]), (2, 2, 2))

    def test_a_bad_file_changes_nothing(self):
        for name, content in (("empty.csv", "start,duration\n"), ("quote.csv", SMALL + '1,2,"a\n'),
                              ("cut.gz", gzip.compress(SMALL.encode() * 50)[:-9])):
            with self.subTest(name):
                self.write(name, content)
                result = self.lbsh("--keep-going", "--format", "json",
                                   stdin=f"REPLAY small.csv\nREPLAY {name}\nSTATS\n")
                self.assertEqual(result.status, 2)
                self.assertIn(name, result.err)
                self.assertEqual(result.json()[-1][0]["requests"], 4)


def haproxy_line(request="GET /a HTTP/1.1", timers="0/0/0/9/9", status=200, client="192.0.2.1:5000"):
    return f'{client} [04/Mar/2026:10:00:01.500] www app/a {timers} {status} 9 - - ---- 1/1/1/1/0 0/0 "{request}"\n'


def nginx_line(request="GET /a HTTP/1.1", rest="rt=9.000", status=200):
    return f'192.0.2.1 - - [04/Mar/2026:10:00:01 +0000] "{request}" {status} 9 "-" "-" {rest}\n'


class UnderAProxy(Case):
    POOL = "SERVERS 2\nSET capacity=unlimited proxy=nginx timeout=2s\n"

    def configure(self, program, algorithm):
        self.write("lb.cfg", f"backend app\nmode http\nbalance {algorithm}\nserver a a:1\nserver b b:1\n"
                   if program == "haproxy" else f"upstream app {{ zone z 1m; {algorithm}; server a; server b; }}")

    def test_a_post_is_not_sent_twice(self):
        self.write("a.csv", "start,duration,Method\n0,1,get\n0,1,post\n0,1,PUT\n0,1,Patch\n0,1,LOCK\n")
        script = self.POOL + "SET policy=first retries=1 retry-on=reset\nAT 0.5 FAULT 0 crash\nREPLAY a.csv\nWAIT 9"
        self.assertEqual(self.stats(script)["failed"], 3)
        self.assertIn("3 requests are each a POST", self.ok(script).err)
        for other in ("proxy=haproxy redispatch=on", "proxy=off"):
            script_of_other = script.replace("proxy=nginx", other)
            self.assertEqual(self.stats(script_of_other)["failed"], 0)
            self.assertNotIn("POST", self.ok(script_of_other).err)

    def test_a_time_out_bounds_the_first_byte(self):
        for log, options, failed in (
                (haproxy_line(timers="0/0/0/1999/9000"), "", 0), (haproxy_line(timers="0/0/0/2100/9000"), "", 1),
                (haproxy_line(timers="0/0/0/50/3600000"), "", 0), (haproxy_line(timers="0/0/0/-1/9000"), "", 1),
                (haproxy_line(timers="0/0/0/50/9000"), "stream=off", 1),
                (haproxy_line(timers="0/0/0/5000/9000"), "stream=on", 0),
                (nginx_line(), "", 1), (nginx_line(status=101), "", 0), (nginx_line(status=101), "stream=off", 1)):
            with self.subTest(log=log, options=options):
                script = f"{self.POOL}REPLAY {self.write('log', log)} {options}\nWAIT 2h"
                self.assertEqual(self.stats(script)["failed"], failed)
                self.assertEqual("shows a stream" in self.ok(script).err, not failed and not options)
                self.assertEqual(self.stats(script.replace("proxy=nginx", ""))["failed"], 1)

    def test_a_configurations_own_format_gives_both(self):
        self.write("lb.conf", "log_format f '$msec $request_time $upstream_header_time $request_uri \"$request\"';\n"
                   "access_log x f; proxy_read_timeout 2; upstream u { server a; server b; }\n")
        self.write("log", '1772618401.500 9.000 0.100 /a "POST /a HTTP/1.1"\n')
        self.write("lb.cfg", "listen l\nmode http\ntimeout server 2s\nlog-format '%tr %HM %Tc %Tr %Ta'\nserver a a:1\n"
                   "retry-on 503\nhttp-request disable-l7-retry if METH_POST\n")
        self.write("log2", "04/Mar/2026:10:00:01.500 POST 1 100 9000\n")
        for script in ("IMPORT lb.conf\nREPLAY log\nWAIT 1m", "IMPORT lb.cfg\nREPLAY log2\nWAIT 1m"):
            self.assertIn("1 request is a POST", self.ok(script).err)
            self.assertEqual(self.stats(script)["failed"], 0)

    def test_the_key_is_what_the_program_hashes(self):
        """The keys of these requests are those that the real programs were seen to hash."""
        line = haproxy_line("GET http://h/x/../a//%41?q HTTP/2.0", client="2001:db8::1:5000")
        for program, algorithm, key in (
                ("haproxy", "source", "2001:db8::1"), ("haproxy", "uri", "http://h/x/../a//%41"),
                ("haproxy", "uri whole", "http://h/x/../a//%41?q"), ("haproxy", "uri path-only", "/x/../a//%41"),
                ("haproxy", "uri depth 3", "http://h/x"), ("haproxy", "uri len 4 depth 3", "http"),
                ("haproxy", "uri depth 2 path-only", "/x/.."), ("haproxy", "uri path-only whole len 13", "/x/../a//%41?"),
                ("haproxy", "hash pathq", "/x/../a//%41?q"), ("nginx", "ip_hash", "2001:db8::1"),
                ("nginx", "hash $request_uri", "/x/../a//%41?q"), ("nginx", "hash $uri", "/a/A")):
            with self.subTest(algorithm):
                self.configure(program, algorithm)
                result = self.ok(f"IMPORT lb.cfg\nREPLAY {self.write('log', line)}\nWHY\n")
                self.assertRegex(result.out, rf"[ '(]{re.escape(key)}[ ',)]")
                self.assertIn("which the configuration hashes; object= names another", result.err)

    def test_a_saved_script_keeps_the_key(self):
        self.configure("nginx", "hash $request_uri")
        self.write("a.csv", "start,duration,url,user\n" + "".join(f"{i},1,/a?{i % 3},u{i}\n" for i in range(30)))
        for option, objects in (("", 3), ("object=user", 30), ("object=path", 1), ("object=uri", 3)):
            script = f"IMPORT lb.cfg\nREPLAY a.csv {option}\n"
            self.assertIn(f", {objects} object", self.ok(script + "SAVE s.lb overwrite=on").err)
            self.assertEqual("hashed=uri" in (self.folder / "s.lb").read_text(), not option)
            self.assertEqual(self.report("SOURCE s.lb\nSTATS servers"), self.report(script + "STATS servers"))
        self.assertNotIn("object", self.ok("IMPORT lb.cfg\nREPLAY a.csv checksum=0").err)

    def test_the_beginning_of_a_path_is_a_key_of_its_own(self):
        self.write("a.csv", "start,duration,url\n" + "".join(f"{i},1,/d{i % 2}/f{i}\n" for i in range(30)))
        self.configure("haproxy", "uri depth 1")
        (self.folder / "lb.cfg").rename(self.folder / "folders.cfg")
        self.configure("haproxy", "uri")
        script = "IMPORT folders.cfg\nREPLAY a.csv\n"
        self.assertIn(", 2 objects", self.ok(script + "SAVE s.lb").err)
        by_folder = self.report(script + "STATS servers")
        self.assertNotEqual(self.report("IMPORT lb.cfg\nREPLAY a.csv\nSTATS servers"), by_folder)
        self.assertEqual(self.report("SOURCE s.lb\nSTATS servers"), by_folder)
        self.assertEqual(self.report("IMPORT lb.cfg\nREPLAY a.csv\nRERUN config=folders.cfg\nSTATS servers"), by_folder)
        for key in ("target/1", "target/1/x", "client/0/1", "other/0/1"):
            self.fails(f"SERVERS 2\nREPLAY a.csv hashed={key}", "hashed= is for SAVE to write")

    def test_a_log_may_lack_the_key(self):
        self.configure("haproxy", "source")
        self.write("a.csv", SMALL)
        self.write("b.csv", SMALL.replace("user", "object"))
        self.assertIn("warning: the log does not have the client's address", self.ok("IMPORT lb.cfg\nREPLAY a.csv").err)
        err = self.ok("IMPORT lb.cfg\nREPLAY b.csv").err
        self.assertIn("3 objects", err)
        self.assertIn("its objects are hashed instead", err)
        self.assertNotIn("warning", err)


if __name__ == "__main__":
    unittest.main()
