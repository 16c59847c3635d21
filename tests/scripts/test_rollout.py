"""Scheduled changes, rollouts, reconnects and max-age, on cases worked out by hand."""
import math
import unittest

from harness import Case

CLIENTS = "SERVERS 4\nTRAFFIC 1200 gap=0 duration=forever\nWAIT 1\nSTATS clear\n"
ROLLOUT = "ROLLOUT down=1m every=5m\nWAIT 1h\n"


class Pool(Case):
    def loads(self, script):
        return [row["load"] for row in self.report(script + "\nSTATS servers")]

    def pending(self, script):
        return [(row["time"], row["command"]) for row in self.report(script + "\nAT")]


class At(Pool):
    def test_lists_by_time_and_then_as_given(self):
        self.assertEqual(self.pending("WAIT 10\nAT +1m UP 1\nAT 20 DOWN 1\nAT 70 ADD 2 weight=3\n"
                                      "AT 15 DRAIN 0\nWAIT 5"),
                         [(20, "DOWN 1"), (70, "UP 1"), (70, "ADD 2 weight=3")])

    def test_fires_in_the_middle_of_traffic(self):
        self.assertEqual(self.loads("SERVERS 2\nAT 4.5 DRAIN 0\nTRAFFIC 10 gap=1 duration=forever"),
                         [2, 8])

    def test_may_name_a_server_yet_to_be_added(self):
        self.assertEqual(self.loads("SERVERS 1\nAT 1 ADD 2\nAT 2 DRAIN 0-1\nWAIT 3\nCONNECT a x"),
                         [0, 0, 1])

    def test_bad_schedules(self):
        for command, words in (("AT 20 CONNECT a x", "commands that can be scheduled"), ("AT 5 UP 0", "go back"),
                               ("AT 20 DOWN 9", "no server 9"), ("AT 20", "missing"),
                               ("ROLLOUT down=1", "every="),
                               ("ROLLOUT down=1 every=2 batch=0", "at least 1")):
            with self.subTest(command):
                self.fails("WAIT 10\n" + command, "stdin:2", words)


class Rollout(Pool):
    def test_the_timetable(self):
        self.assertEqual(self.pending("SERVERS 3\nROLLOUT down=10 every=60 batch=2 drain=5 at=100"),
                         [(100, "DRAIN 0-1"), (105, "DOWN 0-1"), (115, "UP 0-1"),
                          (160, "DRAIN 2"), (165, "DOWN 2"), (175, "UP 2")])

    def test_the_last_server_ends_empty(self):
        self.assertEqual(self.loads(CLIENTS + ROLLOUT), [400, 400, 400, 0])

    def test_each_that_returns_takes_all_of_the_next(self):
        script = CLIENTS + "ROLLOUT down=1m every=5m\n"
        self.assertEqual(self.loads(script + "WAIT 299.999999"), [0, 400, 400, 400])
        self.assertEqual(self.loads(script + "WAIT 300"), [400, 0, 400, 400])

    def test_the_first_servers_clients_are_thrown_off_twice(self):
        stats = self.stats(CLIENTS + ROLLOUT)
        self.assertEqual([stats[name] for name in ("evicted", "evicted_twice", "most_evictions",
                                                   "rerouted", "peak_rate", "min_load", "lost")],
                         [1200, 300, 2, 1500, 400, 0, 0])

    def test_a_reconnect_window_divides_the_peak(self):
        rows = self.report(CLIENTS.replace("1200", "12000") + ROLLOUT +
                           "COMPARE reconnect=off,uniform(0,10s),uniform(0,40s)")
        self.assertEqual(rows[0]["peak_rate"], 4000)
        for row, mean in zip(rows[1:], (400, 100)):
            self.assertGreaterEqual(row["peak_rate"], mean * 0.95)
            self.assertLessEqual(row["peak_rate"], mean + 5.5 * math.sqrt(mean))

    def test_a_long_enough_drain_evicts_nobody(self):
        script = ("SERVERS 4\nROLLOUT down=10 every=2m drain={} at=100\n"
                  "TRAFFIC for=15m rate=5 duration=uniform(30,60)")
        self.assertEqual(self.stats(script.format(60))["evicted"], 0)
        self.assertGreater(self.stats(script.format(20))["evicted"], 0)

    def test_covers_the_pool_of_each_replay(self):
        rows = self.report(CLIENTS + ROLLOUT + "COMPARE servers=3,5,7")
        self.assertEqual([(row["max_load"], row["min_load"], row["skipped"]) for row in rows],
                         [(600, 0, 0), (300, 0, 0), (200, 0, 0)])

    def test_undo_and_save_keep_what_is_pending(self):
        start = (CLIENTS + "SET reconnect=exp(20s) max-age=7m\nAT +9m ADD name=new\n"
                 "ROLLOUT down=1m every=5m drain=30s batch=2 at=+10s\nWAIT 50\n")
        expected = self.stats(start + "SAVE saved.lb\nWAIT 1h")
        self.assertEqual(self.stats(start + "WAIT 20m\nUNDO\nWAIT 1h"), expected)
        self.assertEqual(self.stats("SOURCE saved.lb\nWAIT 1h"), expected)
        self.assertEqual(self.pending(CLIENTS + "ROLLOUT down=1 every=2\nUNDO"), [])


class Reconnect(Pool):
    AWAY = "SERVERS 2 1\nSET reconnect=const(5)\nCONNECT a x\nDOWN 0\n"

    def test_comes_back_after_the_delay(self):
        self.assertEqual(self.loads(self.AWAY + "WAIT 4.9"), [0, 0])
        self.assertEqual(self.loads(self.AWAY + "WAIT 5"), [0, 1])

    def test_is_lost_if_refused(self):
        stats = self.stats(self.AWAY + "CONNECT b y\nWAIT 5")
        self.assertEqual((stats["lost"], stats["rejected"], stats["active"]), (1, 0, 1))

    def test_stays_away_if_disconnected(self):
        stats = self.stats(self.AWAY + "DISCONNECT a\nWAIT 9")
        self.assertEqual((stats["lost"], stats["rerouted"], stats["active"]), (0, 0, 0))

    def test_max_age_rebalances(self):
        self.assertEqual(self.loads(CLIENTS + ROLLOUT + "SET max-age=30m\nWAIT 1h"), [300] * 4)

    def test_max_age_respects_pins(self):
        script = "SERVERS 1\nSET max-age=10\nCONNECT a x\nCONNECT b x\nCONNECT c y\nADD\nWAIT 25"
        self.assertEqual(self.loads(script), [2, 1])
        self.assertEqual(self.stats(script)["most_evictions"], 2)

    def test_compare_sweeps_max_age(self):
        rows = self.report(CLIENTS + ROLLOUT + "COMPARE max-age=off,30m")
        self.assertEqual([row["min_load"] for row in rows], [0, 300])


class Surge(Pool):
    def test_a_spare_is_like_the_last_but_neither_named_nor_a_backup(self):
        like = "capacity=4 weight=3 speed=2 workers=5"
        self.assertEqual(self.pending(f"SERVERS 2\nSERVER 1 {like} backup=on name=last\n"
                                      "ROLLOUT down=1 every=2 at=1 surge=1")[0],
                         (1, f"ADD 1 {like}"))

    def test_spares_come_first_and_are_drained_last(self):
        self.assertEqual(self.pending("SERVERS 2 5\nROLLOUT down=3 every=10 at=1 surge=2 boot=4"), [
            (1, "ADD 2 capacity=5"), (1, "DOWN 0"), (4, "FAULT 0 crash for=4s"), (4, "UP 0"),
            (11, "DOWN 1"), (14, "FAULT 1 crash for=4s"), (14, "UP 1"), (18, "DRAIN 2-3")])

    def test_the_pool_is_never_short(self):
        full = "SERVERS 4 10\nTRAFFIC 40 duration=forever\nROLLOUT down=1 every=2 batch=2 {}\nWAIT 9"
        self.assertEqual([self.stats(full.format(f"surge={n}"))["lost"] for n in (0, 1, 2)],
                         [20, 10, 0])

    def test_a_server_added_meanwhile_is_no_spare(self):
        self.assertEqual(self.loads("SERVERS 1\nROLLOUT down=1 every=1 at=5 surge=1\nADD\nWAIT 9\n"
                                    "TRAFFIC 6 duration=forever"), [3, 3, 0])

    def test_a_later_rollout_leaves_old_spares_drained(self):
        self.assertEqual(self.loads("SERVERS 1\nROLLOUT down=1 every=1 surge=1\nWAIT 5\nADD\n"
                                    "ROLLOUT down=1 every=1 batch=2 surge=1\nWAIT 5\n"
                                    "TRAFFIC 6 duration=forever"), [3, 0, 3, 0])

    def test_a_booting_server_refuses(self):
        stats = self.stats("SERVERS 1\nROLLOUT down=0.5 every=9 boot=3\nTRAFFIC 9 gap=1 duration=0.1")
        self.assertEqual((stats["failed"], stats["rejected"]), (3, 0))

    def test_the_warning_counts_spares_and_booting(self):
        for options, warned in (("batch=3", True), ("batch=3 surge=1", False), ("", False),
                                ("boot=4", True)):
            with self.subTest(options):
                said = self.ok(f"ROLLOUT down=1 every=2 {options}\nWAIT 1m").err
                self.assertEqual("at once" in said, warned)

    def test_save_keeps_both(self):
        self.ok("ROLLOUT down=1 every=2 surge=2 boot=500ms\nSAVE s.lb")
        self.assertIn("every=2s surge=2 boot=500ms\n", (self.folder / "s.lb").read_text())


if __name__ == "__main__":
    unittest.main()
