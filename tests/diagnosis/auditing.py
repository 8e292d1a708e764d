from functools import partial

from tests.commands import as_json, eyechart, refused

invoke = partial(eyechart, "audit")
audited = partial(as_json, "audit")
refusal = partial(refused, "audit")
