"""A student's solution to the dispatch problem: dispatcher.py [QUIRK...]

Without quirks it is right, in O(log n) a request. Each quirk is a mistake or a variant.
"""
import sys
from heapq import heapify, heappop, heappush

QUIRKS = set(sys.argv[1:])


def rank(server, freed):
    if "earliest-freed" in QUIRKS:
        return freed, server
    return -server if "highest" in QUIRKS else server, server


def assign(n, arrivals, durations):
    first = 0 if "from-zero" in QUIRKS else 1
    free = [rank(server, 0) for server in range(first, first + n)]
    heapify(free)
    busy = []
    for now, duration in zip(arrivals, durations):
        while busy and busy[0][0] + ("freed-late" in QUIRKS) <= now:
            end, server = heappop(busy)
            heappush(free, rank(server, end))
            if "frees-one" in QUIRKS:
                break
        if "debug" in QUIRKS:
            print("at", now, "free", sorted(free))
        if free:
            server = heappop(free)[1]
        elif "queues" in QUIRKS:
            now, server = heappop(busy)
        else:
            yield -1
            continue
        heappush(busy, (duration if "duration-as-end" in QUIRKS else now + duration, server))
        yield server


def main():
    if "prompt" in QUIRKS:
        print(end="Enter n and m:")
    n, m, *times = map(int, sys.stdin.read().split())
    servers = list(assign(n, times[:m], times[m:]))
    print(servers if "as-list" in QUIRKS else "\n".join(map(str, servers)))


main()
