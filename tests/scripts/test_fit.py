"""FIT, on logs of the real balancers and on made-up ones whose pool is known."""
import heapq
import json
import random
import unittest

from harness import TOP, Case

TIMED = TOP / "tests" / "timed"


def serve(pool, count=3000, rate=40, seed=1, work=lambda dice: dice.lognormvariate(-1.8, 0.7)):
    """Round robin over (name, workers, speed): each request's start, server, time and work."""
    dice, clock, rows = random.Random(seed), 0, []
    free = {name: [0] * workers for name, workers, _ in pool}
    for serial in range(count):
        name, _, speed = pool[serial % len(pool)]
        clock += dice.expovariate(rate)
        amount = work(dice)
        end = max(clock, free[name][0]) + amount / speed
        heapq.heapreplace(free[name], end)
        rows.append((clock, name, end - clock, amount))
    return rows


def table(rows):
    return "start,server,duration\n" + "".join(f"{a:.3f},{name},{t:.3f}\n" for a, name, t, _ in rows)


MIXED = [("old1", 4, 0.5), ("old2", 4, 0.5), ("web2", 16, 1), ("web10", 16, 1), ("web1", 16, 1)]
CONFIG = "defaults\n mode http\nbackend app\n balance roundrobin\n"
SITE = """http {
 log_format own '$upstream_addr|$status|$request_time|$msec';
 access_log a.log own;
 upstream static { server 10.0.1.1; server 10.0.0.1; }
 upstream app { server 10.0.0.1; server 10.0.0.2:81; }
 server {
  location / { proxy_pass http://app; }
  location /static { proxy_pass http://static; }
  location /admin { proxy_pass http://10.0.2.1:9/; }
  location /old { fastcgi_pass unix:/run/php; }
 }
}
"""


class Fit(Case):
    def tables(self, script):
        result = self.ok("SET format=json\n" + script)
        return [json.loads(line) for line in result.out.splitlines() if line.startswith("[")], result.err

    def real(self, run, then="", config="haproxy.cfg"):
        return self.tables(f"IMPORT {TIMED / run / config}\nFIT {TIMED / run / 'access.log'}\n{then}")

    def test_round_robins_log_predicts_leastconn(self):
        (servers, match, rows), err = self.real("slow-roundrobin", "COMPARE policy=haproxy-leastconn")
        self.assertEqual((servers[3]["workers"], servers[3]["basis"]), (7, "found"))
        self.assertAlmostEqual(servers[3]["speed"], 1 / 3, delta=0.02)
        self.assertAlmostEqual(rows[0]["mean_time"], 0.263, delta=0.263 * 0.08)
        self.assertAlmostEqual(rows[0]["p99"], 1.08, delta=1.08 * 0.15)
        self.assertEqual([row["figure"] for row in match], ["requests", "failed", "mean_time", "p99"])
        self.assertNotIn("warning", err)

    def test_leastconns_log_gives_a_range_that_holds_round_robins_figure(self):
        (servers, _, rows), _ = self.real("slow-leastconn", "COMPARE policy=haproxy-roundrobin")
        self.assertEqual({row["basis"] for row in servers}, {"at least"})
        self.assertLess(rows[0]["mean_time_low"], 0.337)
        self.assertGreater(rows[0]["mean_time_high"], 0.337)
        self.assertEqual(rows[0]["mean_time"], rows[0]["mean_time_high"])
        self.assertIn("unsure-workers", rows[0]["findings"])

    def test_at_least_is_never_above_the_truth(self):
        bounds = []
        for seed in range(12):
            workers = (3, 8, 24)[seed % 3]
            pool = [(name, workers, 1) for name in "abcdef"]
            self.write("a.csv", table(serve(pool, 3600, 18 * workers + 4 * workers ** 1.2, seed,
                                            lambda dice: dice.expovariate(6))))
            (servers, _), _ = self.tables("FIT a.csv")
            bounds += [row["workers"] / workers for row in servers if row["basis"] == "at least"]
        self.assertGreater(len(bounds), 20)
        self.assertEqual(max(bounds), 1)
        self.assertGreater(min(bounds), 0.6)

    def test_a_queues_time_comes_off_and_its_failures_are_demand(self):
        (servers, match), err = self.real("queue-burst")
        self.assertEqual([(row["workers"], row["basis"]) for row in servers], [(4, "at least")] * 3)
        self.assertEqual(match[1]["logged"], 192)
        self.assertAlmostEqual(match[1]["simulated"], 192, delta=192 * 0.3)
        self.assertNotIn("warning", err)

    def test_nginx_by_address_and_in_its_own_format(self):
        (servers, match, spells), err = self.real("nginx-max-fails", config="nginx.conf")
        self.assertEqual([row["requests"] for row in servers], [596, 596, 595, 261])
        self.assertEqual([row["server"] for row in spells], [servers[3]["name"]])
        self.assertLess(abs(match[2]["difference"]), 0.05)
        self.assertIn("configuration's own format", err)
        _, err = self.real("nginx-max-fails", f"RERUN without=0\nFIT {TIMED}/nginx-max-fails/access.log", "nginx.conf")
        self.assertEqual(err.count("configuration's own format"), 2)

    def test_every_what_if_says_when_it_rests_on_unseen_workers(self):
        for line in ("COMPARE policy=haproxy-roundrobin", "RERUN policy=haproxy-roundrobin",
                     "SIZE p99=2s", "MAX replay.faster p99=20s",
                     f"FIT {TIMED}/slow-leastconn/access.log faster=3\nSTATS"):
            self.assertIn("[unsure-workers]", self.real("slow-leastconn", line)[1], line)
        self.assertIn("[unsure-workers]", self.real("queue-burst", "COMPARE capacity=8")[1])
        self.assertNotIn("[unsure-workers]", self.real("queue-burst", "COMPARE replay.faster=2")[1])

    def test_a_mixed_pool_is_made_in_order_of_name(self):
        for seed in range(5):
            self.write("a.csv", table(serve(MIXED, seed=seed, rate=42)))
            (servers, _), _ = self.tables("FIT a.csv")
            self.assertEqual([row["name"] for row in servers], ["old1", "old2", "web1", "web2", "web10"])
            for row, speed in zip(servers, (0.5, 0.5, 1, 1, 1)):
                self.assertAlmostEqual(row["speed"], speed, delta=speed * 0.15)
            self.assertEqual([(row["workers"], row["basis"]) for row in servers[:2]], [(4, "found")] * 2)
            self.assertEqual({row["basis"] for row in servers[2:]}, {"at least"})

    def test_constant_work_in_which_nothing_overtakes(self):
        self.write("a.csv", table(serve([("a", 6, 1)], rate=27, work=lambda dice: 0.2)))
        (servers, match), _ = self.tables("FIT a.csv")
        self.assertEqual((servers[0]["workers"], servers[0]["basis"]), (6, "found"))
        self.assertLess(abs(match[2]["difference"]), 0.02)

    def test_the_work_is_replayed(self):
        self.write("a.csv", "start,server,duration\n0,a,1\n0,a,2\n0,a,3\n10,b,1\n")
        self.assertEqual(self.stats("FIT a.csv workers=1\nRERUN server.speed=1 server.workers=9")["mean_time"], 1)
        self.assertEqual(self.stats(f"FIT {TOP}/tests/logs/formats/haproxy-queued.log\n"
                                    "RERUN server.workers=9")["mean_time"], 1)

    def test_a_wrong_policy_or_count_of_workers_is_warned_of(self):
        self.write("a.csv", table(serve(MIXED, rate=50)))
        self.assertIn("[poor-fit]", self.ok("FIT a.csv").err)
        self.assertNotIn("warning", self.ok("SET policy=round-robin\nFIT a.csv").err)
        self.assertIn("more at work at once", self.ok("FIT a.csv workers=2").err)

    def test_matching_by_address_and_the_servers_that_only_one_side_has(self):
        self.write("lb.cfg", CONFIG + " server a 10.0.0.1:80 weight 2\n server b 10.0.0.2:80\n server c 10.0.0.3:80\n")
        self.write("a.csv", table(serve([("10.0.0.2:80", 9, 1), ("a", 9, 1), ("new one", 9, 1)], 300)))
        (servers, _), err = self.tables("IMPORT lb.cfg\nFIT a.csv")
        self.assertEqual([(row["name"], row["requests"]) for row in servers],
                         [("a", 100), ("b", 100), ("c", 0), ("new_one", 100)])
        self.assertIn("new_one: in the log but not in the pool", err)
        self.assertIn("c: no answer in the log", err)
        self.assertNotIn("no answer", self.ok("IMPORT lb.cfg\nDOWN c\nFIT a.csv").err)

    def test_a_pool_without_names_keeps_its_limits(self):
        self.write("a.csv", table(serve([("1", 9, 1), ("2", 9, 1)], 100)))
        status = self.report("SERVERS 2 5 6\nFIT a.csv\nSTATUS")
        self.assertEqual([(row["name"], row["capacity"]) for row in status], [("server-1", 5), ("server-2", 6)])
        self.assertIn("this is a new one", self.ok("SERVERS 3 5\nFIT a.csv").err)

    def test_again_undone_saved_and_reset(self):
        self.write("a.csv", table(serve(MIXED, 500)))
        start = "SERVERS 5\nSET policy=round-robin\nAT 3 FAULT 0 crash for=2\n"
        once = self.stats(start + "FIT a.csv\nSAVE s.lb")
        self.assertGreater(once["failed"], 0)
        self.assertEqual(self.stats("SOURCE s.lb"), once)
        self.assertEqual(self.stats(start + "FIT a.csv\nFIT a.csv workers=20\nUNDO"), once)
        self.assertEqual(self.stats("FIT a.csv\nFIT a.csv"), self.stats("FIT a.csv"))
        self.ok("SERVER 0 workers=3 backup=on\nRESET\nEXPECT workers 0 = 3\nEXPECT backup 0 = on\nEXPECT backup 1 = off")

    def test_the_imported_backend_is_picked_from_several(self):
        line = '1.1.1.1:1 [25/Dec/2026:15:45:1{}.000] www {} 0/0/0/9/9 200 5 - - ---- 1/1/1/1/0 0/0 "GET / HTTP/1.1"\n'
        self.write("a.log", line.format(1, "app/a") + line.format(2, "api/x") + line.format(3, "app/a"))
        self.write("lb.cfg", CONFIG + " server a 10.0.0.1:80\n")
        self.fails("FIT a.log", "backend=")
        self.assertEqual(self.stats("FIT a.log backend=api")["requests"], 1)
        self.assertEqual(self.stats("IMPORT lb.cfg\nFIT a.log\nSAVE s.lb\nSOURCE s.lb")["requests"], 2)
        self.assertEqual(self.stats("IMPORT lb.cfg\nREPLAY a.log")["requests"], 2)
        self.assertEqual(self.stats("IMPORT lb.cfg\nREPLAY a.log skip=none")["requests"], 3)
        self.write("lb.cfg", CONFIG.replace("app", "new") + " server n 10.0.0.1:80\n")
        self.assertEqual(self.stats("IMPORT lb.cfg\nREPLAY a.log")["requests"], 3)
        self.fails("IMPORT lb.cfg\nFIT a.log", "backend=")

    def test_another_pools_servers_can_be_left_out(self):
        self.write("lb.cfg", CONFIG + " server a 10.0.0.1:80\n")
        self.write("a.csv", table(serve([("10.0.0.1:80", 9, 1), ("10.0.1.1:80", 9, 1)], 100)))
        self.assertIn("FIT with skip=", self.ok("IMPORT lb.cfg\nFIT a.csv").err)
        stats = self.stats("IMPORT lb.cfg\nFIT a.csv\nUNDO\nFIT a.csv skip=10.0.1.1:80")
        self.assertEqual((stats["servers"], stats["requests"]), (1, 50))
        self.assertIn("no such server", self.ok("REPLAY a.csv skip=b").err)
        self.assertIn("names b,c, but", self.ok("REPLAY a.csv skip=b,10.0.1.1:80,c,b").err)
        self.fails("REPLAY a.csv skip=10.0.0.1:80,10.0.1.1:80", "leaves none")

    def shared_log(self):
        """Twenty requests for each of five servers, two of which are app's; and ten for none."""
        self.write("nginx.conf", SITE)
        pool = ["10.0.1.1:80", "10.0.0.1:80", "10.0.0.2:81", "10.0.2.1:9", "unix:/run/php", "app", "static"]
        rows = serve([(name, 9, 1) for name in pool], 140)
        self.write("a.log", "".join(
            f"{name}|{200 if ':' in name else 502}|{took:.3f}|{1773147600 + start + took:.3f}\n"
            for i, (start, name, took, _) in enumerate(rows) if ":" in name or i < 70))
        return "IMPORT nginx.conf backend=app\n"

    def test_the_configuration_tells_whose_servers_a_shared_log_has(self):
        start = self.shared_log()
        (servers, match), err = self.tables(start + "FIT a.log")
        self.assertEqual([(row["name"], row["requests"]) for row in servers],
                         [("10.0.0.1", 20), ("10.0.0.2:81", 20)])
        self.assertEqual([row["logged"] for row in match[:2]], [50, 10])
        self.assertIn("left out 70 of the 120 requests", err)
        self.assertIn("10 requests failed without reaching a server", err)
        for options, requests in (("", 50), ("skip=none", 120), ("skip=app", 40), ("where=server=10.0.1.*", 20)):
            self.assertEqual(self.stats(f"{start}REPLAY a.log {options}")["requests"], requests, options)

    def test_a_saved_script_needs_no_import_and_heeds_none(self):
        start = self.shared_log()
        for line in ("FIT a.log", "FIT a.log workers=2 faster=2 since=1", "REPLAY a.log", "REPLAY a.log skip=none"):
            once = self.stats(f"{start}{line}\nSAVE s.lb overwrite=on")
            self.assertEqual(self.stats("SOURCE s.lb"), once, line)
            self.assertEqual(self.stats(start + "SOURCE s.lb"), once, line)

    def test_after_a_saved_script_the_way_to_the_format_is_told(self):
        start = self.shared_log()
        self.ok(start + "FIT a.log\nSAVE s.lb")
        self.fails("SOURCE s.lb\nFIT a.log", "the same pattern=", "IMPORT")
        self.fails("FIT a.log", "IMPORT that first")
        pattern = (self.folder / "s.lb").read_text().split("pattern=")[1].split(" skip=")[0]
        (servers, _), _ = self.tables(f"SOURCE s.lb\nFIT a.log pattern={pattern} where=server=10.0.0.*")
        self.assertEqual([row["requests"] for row in servers], [20, 20])
        self.ok(f"SOURCE s.lb\n{start}FIT a.log")
        self.fails("", "leave out --safe", arguments=("--safe", "s.lb"))

    def test_a_host_without_its_port_is_matched_unless_it_is_shared(self):
        self.write("lb.cfg", CONFIG + " server a 10.0.0.1:80\n server b 10.0.0.2:80\n server c 10.0.0.2:81\n"
                   "backend other\n server d 10.0.0.4:80\n")
        self.write("a.csv", table(serve([(f"10.0.0.{i}", 9, 1) for i in (1, 2, 4)], 90)))
        (servers, _), _ = self.tables("IMPORT lb.cfg backend=app\nFIT a.csv")
        self.assertEqual([(row["name"], row["requests"]) for row in servers],
                         [("a", 30), ("b", 0), ("c", 0), ("10.0.0.2", 30)])

    def test_a_star_keeps_just_that_beginning(self):
        self.write("a.csv", "start,server,duration\n0,web1,1\n1,web12,1\n2,web2,1\n3,we,1\n")
        self.assertEqual(self.stats("REPLAY a.csv where=server=web1*")["requests"], 2)

    def test_scattered_errors_stay_with_their_requests(self):
        rows = table(serve([("a", 9, 1), ("b", 9, 1), ("c", 9, 1)], 200, rate=5)).splitlines()
        for status in (500, 502, 503, 504, 499):
            self.write("a.csv", "\n".join(f"{row},{'status' if i == 0 else 200 if i % 20 else status}"
                                          for i, row in enumerate(rows)))
            (_, match, others), err = self.tables("FIT a.csv\nCOMPARE without=a,b")
            self.assertEqual((match[1]["logged"], match[1]["simulated"]), (10, 10), status)
            self.assertEqual([row["fail_rate"] for row in others], [0.05] * 2)
            self.assertNotIn("poor-fit", err)
            self.assertIn("10 of 200 requests failed in the log", self.ok("REPLAY a.csv").err)

    def test_the_wait_for_a_worker_comes_before_the_first_byte(self):
        """Each request works for 0.2s, and then streams for 0.8s."""
        rows = serve([("a", 1, 1)], 300, rate=0.7, work=lambda dice: 1)
        self.write("a.csv", "start,server,duration,ttfb\n" + "".join(
            f"{start:.4f},{name},{time:.4f},{time - 0.8:.4f}\n" for start, name, time, _ in rows))
        for timeout, failed in (("300ms", 0), ("100ms", 300)):
            script = (f"SERVERS 1\nSET capacity=unlimited proxy=nginx timeout={timeout}\n"
                      "REPLAY a.csv fitted=1\nWAIT 1h")
            self.assertEqual(self.stats(script)["failed"], failed)

    def test_size_counts_on_neither_a_backup_nor_a_disabled_server(self):
        self.write("lb.cfg", CONFIG + " default-server maxconn 1\n server a a:1\n server b b:1\n"
                   " server off c:1 disabled\n server spare d:1 backup\n")
        out = self.ok("IMPORT lb.cfg\nSET proxy=off queue=0 retries=0\nTRAFFIC 5 rate=10 duration=1h\nSIZE drop_rate=0%").out
        self.assertIn("(a, b) and leaves out off, spare and adds 3 like the last, server b", out)
        self.assertNotIn("cannot take", out)

    def test_a_backup_that_the_log_never_used_is_like_the_usual_server(self):
        self.write("lb.cfg", CONFIG + " server a a:1\n server spare d:1 backup\n")
        self.write("a.csv", table(serve([("a", 9, 1)], 200, rate=5)))
        (servers, _, rows), _ = self.tables("IMPORT lb.cfg\nFIT a.csv\nCOMPARE without=none,a")
        self.assertEqual([(row["workers"], row["most_workers"]) for row in servers], [(servers[0]["workers"], None)] * 2)
        self.assertEqual((servers[1]["basis"], rows[1]["p99"]), ("assumed", rows[0]["p99"]))

    def test_a_time_of_day_among_epochs(self):
        self.write("a.csv", "start,duration\n1773147600,1\n1773147700,1\n")
        self.assertIn("taken as UTC", self.ok("REPLAY a.csv until=14:01").err)
        self.assertEqual(self.stats("REPLAY a.csv until=14:01+01:00")["requests"], 1)

    def test_a_log_that_is_read_again_is_shared_only_if_it_is_the_same(self):
        self.write("a.csv", "start,duration\n0,1\n1,1\n")
        script = "REPLAY a.csv\nRESET\nREPLAY a.csv\nRESET\nREPLAY a.csv unit=2s\n"
        self.assertEqual(self.stats(script)["mean_time"], 2)
        self.assertEqual(self.stats(script + "UNDO 4\nREDO 2")["mean_time"], 1)

    def test_names_keep_their_letters_and_stay_apart(self):
        logged = ["köln", "京都", "札幌", "a b", "a\u00a0b", "x\x1b\u202e", "é" * 200, "é" * 201]
        self.write("a.csv", table(serve([(name, 4, 1) for name in logged], 400)))
        (servers, _), _ = self.tables("FIT a.csv\nSAVE saved.lb")
        names = [row["name"] for row in servers]
        self.assertEqual(len(set(names)), len(logged))
        self.assertLessEqual({"köln", "京都", "札幌", "a_b", "a_b~4", "x__"}, set(names))
        again = self.tables("SOURCE saved.lb\nSERVER 京都 speed=2\nSTATS servers")[0][-1]
        self.assertEqual([row["name"] for row in again], names)

    def test_a_log_without_servers(self):
        self.write("a.csv", "start,duration,box\n0,1,a\n")
        self.fails("FIT a.csv", "server=")
        self.ok("FIT a.csv server=box")
        self.fails("FIT a.csv workers=0", "workers")


class WhatIf(Case):
    def setUp(self):
        super().setUp()
        self.write("a.csv", table(serve([("a", 8, 1), ("b", 8, 1), ("c", 8, 1)], rate=20)))
        self.start = "SERVERS 3\nSET policy=round-robin\nSERVER 0 name=a\nSERVER 1 name=b\nSERVER 2 name=c\n"

    def test_a_fault_that_comes_too_late_is_sent_before_the_traffic(self):
        fault = "AT 30 FAULT b crash for=20\n"
        self.assertIn("UNDO it, and run it again", self.lbsh(stdin=f"{self.start}FIT a.csv\n{fault}").err)
        followed = self.ok(f"{self.start}FIT a.csv\nUNDO\n{fault}FIT a.csv\nEXPECT failed > 100")
        self.assertIn("that is their cost", followed.err)
        self.assertNotIn("trust no what-if", followed.err)

    def test_a_second_fit_tells_what_it_drops_and_what_stays_down(self):
        for change in ("AT +0 FAULT b hang for=20", "ROLLOUT down=5 every=10"):
            err = self.ok(f"{self.start}FIT a.csv\n{change}\nFIT a.csv").err
            self.assertIn("ended with the old scenario", err)
            self.assertEqual("a: at work in the log, but out of service" in err, change.startswith("ROLLOUT"))
        self.assertNotIn("warning", self.ok(f"{self.start}FIT a.csv\nFIT a.csv").err)

    def test_an_answer_that_rests_on_guessed_workers_leads_to_workers(self):
        question = "\nMAX replay.faster p99=2s"
        self.assertIn("workers= with their real number", self.ok(f"{self.start}FIT a.csv{question}").err)
        self.assertNotIn("workers= with their real number", self.ok(f"{self.start}FIT a.csv workers=8{question}").err)

    def test_a_try_that_was_retried_is_no_work_of_the_next_server(self):
        rows = "".join(f'{i},"a, b","504, 200","3.000, 0.100",3.1\n' if 40 <= i < 60 and i % 2 == 0
                       else f"{i},{'ab'[i % 2]},200,0.100,0.1\n" for i in range(100))
        self.write("retried.csv", "start,server,upstream_status,upstream_response_time,duration\n" + rows)
        self.assertEqual([(row["server"], row["fault"], row["from"], row["failed"]) for row in self.report("FIT retried.csv")],
                         [("a", "hang", 40, 0)])
        self.assertEqual(self.stats("FIT retried.csv faults=off")["max_time"], 0.1)

    def test_two_logs_are_to_be_joined(self):
        for verb in ("FIT", "REPLAY"):
            self.assertIn("zcat -f", self.lbsh(stdin=f"{verb} a.csv a.csv").err)
            self.assertIn("did you mean since?", self.lbsh(stdin=f"{verb} a.csv sinse=1").err)


if __name__ == "__main__":
    unittest.main()
