"""What logs tend to call their fields. Each pattern is for a heading's key, in lower case."""

import re

# The first that a log has is its arm. A prompt's label and a task's name tell arms apart too.
MODELS = (
    *("data.arm", "data.model", "model", "model name", "eval.model"),
    *("provider.label", "provider.id", "provider"),
)
SETUPS = ("prompt.label", "eval.task")
# The inputs of a template, as one object. Runs of one test share them, and not its number.
INPUTS = "vars"
IDS = ("data.item", INPUTS, "item id", "question id", "example id", "sample id", "doc id", "id")
RUNS = ("epoch", "repeat", "trial", "rollout", "filter")
REPEATS = ("epoch", "annotator", "rater", "trial", "rollout", "repeat")
OPPONENT = "opponent"
SIDES = (("model a", "model b"), ("model 1", "model 2"), ("system a", "system b"))
SCORE = re.compile(
    r"scores\.[^.]+(\.value(\.[^.]+)?)?|score [^.]+|([^.]+ )?(score|acc|accuracy)|acc norm"
    r"|exact match|f1|(is )?correct|pass(ed)?|success|rating|grade|verdict|reward|winner"
)
# These may hold the truth or something else, so they are offered and never taken.
PERHAPS_SCORE = re.compile(
    r"[^.]*\b(human|judge|gold|truth|label|result|outcome|preference)\b[^.]*"
)
_MARKS = {*RUNS, OPPONENT, *(side for pair in SIDES for side in pair)}
_CONVENTIONAL = {*MODELS, *SETUPS, *IDS, *_MARKS}


def is_conventional(key: str) -> bool:
    return key in _CONVENTIONAL or key.startswith(f"{INPUTS}.") or bool(SCORE.fullmatch(key))


def marks_a_log(key: str) -> bool:
    """Whether a table with this field may hold one item many times, or battles."""
    return key in _MARKS or key.startswith(f"{INPUTS}.")
