"""Times the plugin beside its peers: `python -m benchmarks [TOPIC ...]`. Prints Markdown.

A topic is a module in `topics/` whose `rows` takes the number of repeats.
"""

import argparse
import pkgutil
from importlib import import_module

from benchmarks import topics
from benchmarks.report import print_tables


def main() -> None:
    known = [each.name for each in pkgutil.iter_modules(topics.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.topics) - set(known):
        parser.error(f"no such topic: {', '.join(unknown)}")
    for name in options.topics or known:
        print(f"\n### {name}")
        print_tables(import_module(f"benchmarks.topics.{name}").rows(options.repeats))


main()
