"""No parameter, on any route, gives a 500."""

import random
import re
from pathlib import Path

import tb_timeline_plugin.server
from tb_timeline_plugin.server.routes import ROUTES
from tests.support import DEMO
from tests.tensorboard_server import serve

SOURCE = "".join(
    p.read_text() for p in Path(tb_timeline_plugin.server.__file__).parent.rglob("*.py")
)
# Every short word that the server's code quotes, so a new parameter or choice is tried at once.
WORDS = sorted(set(re.findall(r'"([a-z_]{1,16})"', SOURCE)) - {"retry", "refresh", "profile"})
NAMES = sorted({*re.findall(r'query\.\w+\(\s*"(\w+)"', SOURCE), "start_us", "end_us", "steps"})
NAMES += [f"{side}_{name}" for side in "ab" for name in ("steps", "marker")] + ["marker"]
VALUES = ["", "0", "1", "2", "3", "7", "-1", "0,1", "3-5", "5-3", "@0", "@99", "all", "typical"]
VALUES += ["1e300", "-1e300", "nan", "0.5", "9" * 30, "0-99999999999", "²", "\0", "é=(", "train"]
ROUNDS = 60


def test_odd_parameters_get_an_answer_or_a_refusal(cache):
    rng = random.Random(0)
    with serve(DEMO, cache=cache) as server:
        ids = [each["id"] for each in server.profiles() + server.get("profiles")["captures"]]
        for profile in ids:
            server.get("overview", profile=profile)
        statuses = {}
        for route in sorted(ROUTES.keys() - {"profiles", "index.js"}):
            assert server.fetch(route, profile="none", a="none", b="none", id=0)[0] in (400, 404)
            for _ in range(ROUNDS):
                query = {name: rng.choice(ids) for name in ("profile", "a", "b", "against")}
                query |= {"id": rng.randrange(300), "allocator": 0, "q": "a", "track": 0}
                for name in rng.sample(NAMES, rng.choice([0, 2, 6])):
                    query[name] = rng.choice(rng.choice([VALUES, VALUES, WORDS]))
                statuses.setdefault(server.fetch(route, **query)[0], (route, query))
        assert statuses.keys() <= {200, 202, 400, 404}, (statuses.get(500), server.log.read_text())
        assert statuses.keys() >= {200, 400, 404}
