"""A handout of QUIZ has all that it takes to solve it, and nothing that gives its key away."""
import json
import re
import unittest
from fractions import Fraction

from harness import Case

TIMED = "SET workers=1 timeout=3s retries=1 queue=2\nFAULT 1 hang\n"


class Thing:
    """A request or a try. Two with the same values are still two."""

    def __init__(self, **values):
        vars(self).update(values)


class Student:
    """Works a question on time out by the rules that the handout states, and by no others."""

    def __init__(self, handout, scene):
        self.rules = " ".join(handout.split())
        self.queue_limit = int(self.read(r"rejected if (\d) wait") or 0)
        self.timeout = Fraction(self.read(r"times out (\d+)s after it began") or 10**6)
        self.patience = Fraction(self.read(r"after (\d+)s in that queue") or 10**6)
        self.retries = 1 if self.read("(only one time)") else 2 if self.read("(up to two times)") else 0
        self.capacity = int(re.search(r"SERVERS 2 (\d)", scene)[1])
        self.faults = {int(server): kind for server, kind in re.findall(r"FAULT (\d) (\w+)", scene)}
        self.requests = [Thing(arrival=Fraction(at), work=Fraction(work), tries=0, tried=set())
                         for at, work in re.findall(r"REQUEST ([\d.]+) ([\d.]+)", scene)]
        self.agenda, self.queue, self.open = [], [], []
        self.waiting, self.busy = ([], []), [None, None]

    def read(self, pattern):
        found = re.search(pattern, self.rules)
        return found and found[1]

    def plan(self, delay, kind, action, subject):
        self.agenda.append((self.now + delay, ("work", "time-out", "retry", "arrival").index(kind), action, subject))

    def solve(self):
        self.now = 0
        for request in self.requests:
            self.plan(request.arrival, "arrival", self.begin, request)
        while self.agenda:
            self.agenda.sort(key=lambda event: event[:2])
            self.now, _, action, subject = self.agenda.pop(0)
            action(subject)
            while self.queue and self.with_room():
                self.place(self.queue.pop(0))
        return self.requests[-1]

    def load(self, server):
        return sum(attempt.server == server for attempt in self.open)

    def with_room(self):
        return [server for server in (0, 1) if self.load(server) < self.capacity]

    def begin(self, request):
        request.tries += 1
        attempt = Thing(request=request, number=request.tries, server=None)
        self.open.append(attempt)
        self.plan(self.timeout, "time-out", self.time_out, attempt)
        if self.with_room():
            self.place(attempt)
        elif len(self.queue) < self.queue_limit:
            self.queue.append(attempt)
            self.plan(self.patience, "time-out", lambda _: attempt in self.queue and self.time_out(attempt), None)
        else:
            self.end(attempt, "rejection")

    def place(self, attempt):
        fresh = [server for server in self.with_room() if server not in attempt.request.tried]
        server = min(self.read("(avoids the servers)") and fresh or self.with_room(), key=self.load)
        attempt.server = server
        attempt.request.tried.add(server)
        if self.faults.get(server) == "crash":
            self.end(attempt, "failure")
        else:
            self.waiting[server].append(attempt)
            self.work(server)

    def work(self, server):
        if not self.busy[server] and self.waiting[server]:
            attempt = self.busy[server] = self.waiting[server].pop(-1 if self.read("takes the (newest)") else 0)
            if self.faults.get(server) != "hang":
                self.plan(attempt.request.work * (2 if server in self.faults else 1), "work", self.finish, attempt)

    def finish(self, attempt):
        if self.busy[attempt.server] is attempt:
            self.busy[attempt.server] = None
            self.end(attempt, "success")
            self.work(attempt.server)

    def time_out(self, attempt):
        if attempt in self.queue:
            self.queue.remove(attempt)
        elif attempt.server is not None and not self.read("(its work stays there)"):
            if attempt in self.waiting[attempt.server]:
                self.waiting[attempt.server].remove(attempt)
            elif self.read("(its work is dropped)"):
                self.end(attempt, "time-out")
                self.finish(attempt)
        self.end(attempt, "time-out")

    def end(self, attempt, fate):
        if attempt in self.open:
            self.open.remove(attempt)
            attempt.request.fate, attempt.request.end = fate, self.now
            if fate != "success" and attempt.request.tries <= self.retries:
                self.plan(0, "retry", self.begin, attempt.request)


class Handouts(Case):
    def handout(self, setup, options="seed=5 questions=6", name="q.txt"):
        self.told = self.ok(f"{setup}\nQUIZ {options} to={name} overwrite=on").err
        return (self.folder / name).read_text()

    def test_the_rules_of_time_are_enough_to_find_every_answer(self):
        for setup in (TIMED, "SET workers=1", "SET timeout=3s retries=2 retry-elsewhere=off\nFAULT 0 crash",
                      "SET queue=1 queue-timeout=2s retries=1", "SET timeout=3s abandoned=cancel queue=2",
                      "SET workers=1 timeout=3s abandoned=skip discipline=lifo retries=1\nFAULT 0 hang"):
            handout = self.handout(setup, "seed=5 questions=120")
            for row in json.loads(self.handout(setup, "seed=5 questions=120 answers=on", "key.json"))[60:]:
                with self.subTest(setup=setup, row=row):
                    last = Student(handout, f"{row['before']}; {row['command']}").solve()
                    if "when" in row["command"]:
                        self.assertEqual(last.end, Fraction(row["answer"]))
                    else:
                        self.assertEqual(last.fate, row["answer"])

    def test_it_states_the_rules_that_its_questions_need_and_no_others(self):
        for setup, options, present, absent in (
                (TIMED, "seed=5 questions=6", ("fewest connections", "lowest number on a tie", "pinned",
                                               "work ends first"), ("SHUTDOWN",)),
                ("SET sticky=off reroute-order=oldest", "", ("first connected", "itself included"),
                 ("pinned", "order of id", "try")),
                ("RULES jupyter", "", ("its user", "order of id", "on other servers"), ()),
                ("RULES dispatch", "", ("lowest number with room", "leaves before"), ("SHUTDOWN", "CONNECT"))):
            words = " ".join(self.handout(setup, options).split())
            for phrase in present:
                self.assertIn(phrase, words)
            for phrase in absent:
                self.assertNotIn(phrase, words)

    def test_only_the_lecturer_and_the_key_get_the_seed(self):
        for name in ("q.txt", "q.html"):
            for setup, options in (("", "seed=86753"), ("SET seed=86753", "")):
                self.assertNotIn("86753", self.handout(setup, options, name))
                self.assertIn("86753", self.told)
                self.assertIn("seed 86753", self.handout(setup, options + " answers=on", name))
        self.assertNotIn("86753", self.handout("SET seed=86753", "", "q.csv"))

    def test_a_format_that_it_cannot_write_is_refused(self):
        for name in ("hw.pdf", "hw.DOCX", "hw.xlsx", "hw.svg"):
            self.fails(f"QUIZ to={name}", "cannot write", ".html")
            self.assertFalse((self.folder / name).exists())
        for name in ("hw", "hw.md", "week.1"):
            self.assertIn("________", self.handout("", name=name))

    def test_a_setting_that_it_uses_is_not_called_idle(self):
        for form in ("", "to=q.txt", "answers=on"):
            self.assertEqual(self.ok(f"{TIMED}QUIZ {form}").findings(), [])
        self.assertEqual(self.ok("SET queue-timeout=1s\nQUIZ answers=on").findings(), ["idle-setting"])

    def test_a_story_tells_a_retry_from_the_first_try(self):
        out = self.ok(TIMED + "QUIZ seed=5 questions=8").out
        self.assertIn("The answer is: rejection.", out)
        self.assertIn("It is rejected at 2.7; a retry is rejected at 2.7.", out)


if __name__ == "__main__":
    unittest.main()
