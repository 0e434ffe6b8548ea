#!/usr/bin/python3
"""Print each type's objects and their mean lifetime, from a trace of either kind.

usage: lifetimes.py DIR

It needs babeltrace2's Python bindings, and gclife's plugin where babeltrace2 finds it.
"""
import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Iterator

import bt2  # type: ignore


@dataclass
class Tally:
    born: int = 0
    gone: int = 0
    lived_ns: int = 0


def plain_events(folder: str) -> Iterator[tuple[int, Any]]:
    """Yield each event with its time, the packed ones expanded."""
    expand = bt2.ComponentSpec.from_named_plugin_and_component_class("gclife", "expand")
    for message in bt2.TraceCollectionMessageIterator(folder, [expand]):
        if isinstance(message, bt2._EventMessageConst):
            yield message.default_clock_snapshot.ns_from_origin, message.event


def main(folder: str) -> None:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    births: dict[tuple[int, int], int] = {}
    for time, event in plain_events(folder):
        if event.name == "gclife:caveat":  # the trace is incomplete, or a sample
            print(event["text"])
        elif event.name in ("gclife:object_instance", "gclife:object_destroy"):
            tally = tallies[str(event["object_class"])]
            key = int(event["process"]), int(event["object_id"])
            if event.name == "gclife:object_instance":
                tally.born += 1
                births[key] = time
            elif key in births:
                tally.gone += 1
                tally.lived_ns += time - births.pop(key)
    for name, tally in sorted(tallies.items()):
        mean = f", after {tally.lived_ns / tally.gone / 1e6:.2f} ms on average" if tally.gone else ""
        print(f"{name}: {tally.born} born, {tally.gone} gone{mean}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
