"""Policies in Lua."""
import collections
import unittest

from harness import TOP, Case, policies

EXAMPLES = TOP / "man" / "examples"
TWO = """function pick(self, pool, request)
  local a, b = pool:draw(), pool:draw()
  if pool:load(b) < pool:load(a) then return b, "it was the lighter of two" end
  return a
end
"""
TURNS = ("function pick(self, pool) self.n = (self.n or -1) + 1 return self.n % pool.size end",
         "n = -1\nfunction pick(self, pool) n = n + 1 return n % pool.size end",
         "local n = -1\nfunction pick(self, pool) n = n + 1 return n % pool.size end")
LOAD = "SERVERS 10\nSET workers=1\nTRAFFIC 3000 rate=8 duration=exp(1)\n"


class LuaCase(Case):
    def printed(self, body, script="CONNECT a x"):
        """What a pick with this body prints."""
        self.write("p.lua", f"function pick(self, pool, request)\n{body}\nreturn pool:draw()\nend")
        return self.ok("SET policy=p.lua\n" + script).err.splitlines()


class LikeAnyOther(LuaCase):
    def test_it_can_be_a_built_in_one(self):
        self.write("two.lua", TWO)
        self.write("mod.lua", "function pick(self, pool, request) return hash(request.key) % pool.size end")
        self.ok("STARTER lua to=mine.lua")
        rows = self.report(LOAD + "COMPARE policy=two-choices,two.lua,modulo,mod.lua,least-conn,mine.lua runs=3")
        for own, written in zip(rows[::2], rows[1::2]):
            self.assertEqual({**own, "policy": ""}, {**written, "policy": ""})

    def test_why_gives_its_reason_as_text(self):
        self.write("p.lua", 'function pick() return 2, "two \\27[31m" end')
        self.assertIn("p.lua: two \\x1b[31m.", self.ok("SET policy=p.lua\nCONNECT a x\nWHY").out)

    def test_nil_rejects_even_with_a_queue(self):
        self.write("p.lua", "function pick() end")
        self.figures("SERVERS 2 1; SET policy=p.lua queue=5; CONNECT a x", rejected=1, queued=0)

    def test_state_is_left_alone_and_taken_back_wherever_it_is_kept(self):
        between = ("STATS", "WHY", "KEYS 5", "CONNECT x\nUNDO", "COMPARE seed=1,2", "NEXT 2\nUNDO",
                   "TRAFFIC 9 gap=1000000000000 duration=1", "SIZE max_load=9")
        for text in TURNS:
            self.write("p.lua", text)
            for line in between:
                with self.subTest(text=text, line=line):
                    result = self.lbsh("--keep-going", stdin="SERVERS 7\nSET policy=p.lua max-age=9\nCONNECT a x for=5\n"
                                       f"CONNECT b y for=6\n{line}\nCONNECT c\n")
                    self.assertEqual(result.lines[-1], "c 2")

    def test_each_balancer_has_its_own_globals(self):
        for text in TURNS:
            self.write("p.lua", text)
            own, written = self.report("SET balancers=5\n" + LOAD + "COMPARE policy=round-robin,p.lua")
            self.assertEqual(own["mean_time"], written["mean_time"])

    def test_save_carries_the_text_and_set_reads_the_file_again(self):
        self.write("my dir/p.lua", "\ufeff#!/bin/lua\r\n\r\nfunction pick() -- # one \r\n  return #[[\r\n ]] end")
        self.ok('SET policy="my dir/p.lua"\nCONNECT a\nAT 1 SET policy="my dir/p.lua"\nSAVE s.lb')
        self.write("my dir/p.lua", "function pick() return 2 end")
        self.assertEqual(self.ok('SOURCE s.lb\nWAIT 1\nCONNECT b\nSET policy="my dir/p.lua"\nCONNECT c\nSAVE t.lb').lines,
                         ["a 1", "b 1", "c 2"])
        (self.folder / "my dir" / "p.lua").unlink()
        self.assertEqual(self.ok("", "--safe", "t.lb").lines, ["a 1", "b 1", "c 2"])

    def test_safe_allows_what_the_command_line_names(self):
        self.write("p.lua", "function pick() return 2 end")
        self.write("s.lb", "SET policy=p.lua\nCONNECT a")
        self.fails("", "--safe refuses", arguments=("--safe", "s.lb"))
        self.assertEqual(self.ok("", "--safe", "p.lua", "s.lb").lines, ["a 2"])
        self.assertEqual(self.ok("", "--safe", "-c", "SET policy=p.lua", "-c", "CONNECT a").lines, ["a 2"])


class Interface(LuaCase):
    def test_request_and_pool(self):
        self.assertEqual(self.printed("print(request.id, request.object, request.key, request.serial, request.try, "
                                      "request.duration, now())", "CONNECT a x\nREQUEST 1.5 1"),
                         ["a  x  x  0  1  nil  0.0", "request:1  nil  1  1  1  nil  1.5"])
        self.assertEqual(self.printed("for s in pool:open() do print(s, pool:name(s), pool:weight(s), pool.size) end",
                                      "SET first-server=1\nDOWN 1\nSERVER 3 name=web weight=7\nCONNECT a"),
                         ["2  srv.b  1  3", "3  web  7  3"])

    def test_a_kept_request_stays_what_it_was(self):
        self.assertEqual(self.printed("self.first = self.first or request print(self.first.id)",
                                      "CONNECT a\nCONNECT b"), ["a", "a"])

    def test_start_and_finished(self):
        self.write("p.lua", "function start(self, pool) print('start', pool.size) end\n"
                   "function pick(self, pool, request) return request.try - 1 end\n"
                   "function finished(self, server, time, ok) print(server, time, ok) end")
        self.assertEqual(self.ok("SET policy=p.lua timeout=2 retries=1\nFAULT 0 hang\nREQUEST 0 1\nWAIT 9\n"
                                 "CONNECT a\nSHUTDOWN 0\nSTATS\nWHY").err.splitlines()[:4],
                         ["start  3", "0  2.0  false", "1  1.0  true", "0  0.0  false"])

    def test_finished_still_counts_the_try_unless_it_was_refused(self):
        self.write("p.lua", "function start(self, pool) self.pool = pool end\n"
                   "function pick() return 0 end\n"
                   "function finished(self, server) print(self.pool:load(server)) end")
        for fault, load in (("off", "1"), ("errors=100%", "1"), ("crash", "0")):
            result = self.ok(f"SET policy=p.lua\nFAULT 0 {fault}\nREQUEST 0 1\nWAIT 2\n")
            self.assertIn(load, result.err.splitlines(), fault)
        self.assertIn("still counts that try", self.ok("STARTER lua").out)

    def test_probes_see_the_truth_and_are_counted(self):
        self.write("p.lua", "function pick(self, pool) return pool:probe(0) <= pool:probe(1) and 0 or 1 end")
        self.figures("SERVERS 2; SET policy=p.lua balancers=9; TRAFFIC 100 duration=forever", max_load=50, probes=200)

    def test_one_order_on_every_run(self):
        body = ("local t, keys = {zebra=1, apple=2, [10]=3, [2.5]=4, [true]=5, mango=6}, {}\n"
                "for k in pairs(t) do keys[#keys + 1] = tostring(k) t.zebra = nil end\n"
                "for k in next, t do keys[#keys + 1] = tostring(k) end\n"
                "local list = {} for i = 1, 300 do list[i] = i end\n"
                "table.sort(list, function(a, b) return a % 2 < b % 2 end)\n"
                "print(table.concat(keys, ' '), list[1], list[150], list[151], {}, string.format('%s', pick))")
        self.assertEqual(self.printed(body),
                         ["true 2.5 10 apple mango true 2.5 10 apple mango  2  300  1  table  function"])

    def test_random_follows_the_seed(self):
        body = "print(math.random(), math.random(6), math.random(-2^40, 2^40))"
        self.assertEqual(self.printed(body), self.printed(body))
        self.assertNotEqual(self.printed(body), self.printed(body, "SET seed=2\nCONNECT a"))

    def test_nothing_outside_can_be_reached(self):
        self.assertEqual(self.printed("print(os, io, require, load, dofile, package, debug, string.dump, ('').gsub)"),
                         ["  ".join(["nil"] * 9)])


class Failures(LuaCase):
    def test_each_names_file_line_and_request_and_changes_nothing(self):
        for body, part in (("while true do end", "endless loop"), ("return 1 + {}", "arithmetic"),
                           ("local t = {} while true do t[#t + 1] = {} end", "64 MiB"),
                           ("local s = 'x' while true do s = s .. s end", "string"),
                           ("local function f() return 1 + f() end f()", ""), ("error({})", "no string"),
                           ("table.move({}, 1, math.maxinteger - 1, 2)", "endless loop"),
                           ("return (''):rep(1e18)", "endless loop"), ("return os.time()", "has no os"),
                           ("return pool.load(1)", "colon"), ("for k in pairs({[{}] = 1}) do end", "keys"),
                           ("setmetatable({}, {__gc = print})", "garbage"), ("math.randomseed(1)", "SET seed="),
                           ("return 7", "numbered 0 to 2"), ("return '1'", "the string 1"), ("return 2", "which is down")):
            with self.subTest(body):
                self.write("p.lua", "n = 0\nfunction pick(self, pool, request) n = n + 1 if n == 3 then "
                           f"{body} end return n % 2 end")
                result = self.lbsh("--keep-going", stdin="SET policy=p.lua\nDOWN 2\nCONNECT a\n"
                                   "TRAFFIC 9 rate=1 duration=1\nEXPECT requests = 1\nCONNECT b")
                self.assertRegex(result.err, rf"\Astdin:4:1: p.lua:2: .*{part}.*request:2\)\n\Z")
                self.assertEqual(result.lines[-1], "b 0")

    def test_a_file_that_does_not_load(self):
        for text, part in (("\nfunction pick(", "p.lua:2:"), ("local function pick() end", "no 'local'"),
                           ("while true do end", "endless"), ("--" + "x" * 2**20, "limit"), ("\x1bLua", "p.lua:1:")):
            self.write("p.lua", text)
            self.fails("SET policy=p.lua", part)
        self.fails("SET policy=none.lua", "none.lua")


class Race(LuaCase):
    def test_a_policy_that_fails_gets_its_row(self):
        self.write("class/a.lua", "function pick(")
        self.write("class/b.lua", TWO)
        self.write("class/c.lua", "function pick(self, pool, request) return request.serial end")
        rows = self.report(LOAD + "COMPARE policy=least-conn,class/*.lua")
        self.assertEqual([(row["policy"], bool(row["error"]), row["p99"] is None) for row in rows],
                         [("least-conn", False, False), ("class/a.lua", True, True),
                          ("class/b.lua", False, False), ("class/c.lua", True, True)])
        self.assertIn("request:10", rows[3]["error"])

    def test_a_scenario_may_load_its_own(self):
        self.write("two.lua", TWO)
        self.write("s.lb", "SET policy=two.lua\n" + LOAD)
        self.assertEqual(self.stats("RERUN scenario=s.lb"), self.stats("SOURCE s.lb"))

    def test_no_built_in_policy_wins_the_whole_course(self):
        rows = self.report(f"COMPARE scenario={EXAMPLES}/course/*.lb policy={','.join(policies())}")
        by_scenario = collections.defaultdict(dict)
        for row in rows:
            by_scenario[row["scenario"]][row["policy"]] = (row["fail_rate"], row["p99"])
        self.assertEqual(len(by_scenario), 6)
        winners = [{policy for policy in scores if scores[policy] == min(scores.values())}
                   for scores in by_scenario.values()]
        self.assertEqual(set.intersection(*winners), set())

    def test_the_examples_hash_consistently(self):
        for policy in (EXAMPLES / "policies" / "jump.lua", EXAMPLES / "policies" / "rendezvous.lua", "maglev"):
            rows = self.report(f'SERVERS 10\nSET policy="{policy}"\nADD 2\nKEYS 12000')
            self.assertAlmostEqual(rows[0]["moved"], 1 / 6, delta=0.015)
            self.assertLess(max(abs(row["keys"] - 1000) for row in rows), 120)

    def test_jump_has_the_published_values(self):
        text = (EXAMPLES / "policies" / "jump.lua").read_text()
        self.write("p.lua", text + "function start() print(jump(1, 100), jump(19, 100), jump(42, 57), jump(256, 1024)) end")
        self.assertEqual(self.ok("SET policy=p.lua\nCONNECT a").err, "55  83  43  520\n")


if __name__ == "__main__":
    unittest.main()
