"""Why two sides differ, as far as their records tell."""

from compatdata.testing._differences import Comparison
from compatdata.testing._probe import log
from compatdata.tools.sides.side import Side

IF_IT_RUNS_ON_TF1 = (
    "That run used tf.compat.v1. If the script works on TF1, give that interpreter to --reference."
)
_ASK_TF1 = (
    "tf.compat.v1 itself departs from TF 1.15, as by reading ahead; see docs/differences.md.\n"
    "To compare with real TF1, give its interpreter to --reference."
)
_NO_CAUSE_FOUND = (
    "No cause was found in feeds, constants, seeds or the order of variables' updates. A script\n"
    "also differs from itself if it runs get_next with its iterator's initializer, or has random\n"
    "ops in a parallel map."
)


def unordered(*sides: Side, is_settled: bool) -> dict[str, str]:
    """The variables that one run reads and writes in no fixed order, each with that run's line."""
    remarks = [remark for side in sides for remark in side.remarks[log.UNORDERED]]
    return {name: line for name, line, was_fed in reversed(remarks) if was_fed == is_settled}


def _other_seed(reference: Side, ours: Side) -> str | None:
    seeds = zip(reference.remarks[log.SEED], ours.remarks[log.SEED], strict=False)
    line = next((theirs[0] for theirs, own in seeds if theirs[1] != own[1]), None)
    return line and f"The seed at {line} differs, as one taken from the clock does. Fix it."


def _other_constant(ours: Side) -> str | None:
    for line, theirs, own in ours.remarks[log.OTHER_CONSTANT]:
        found = Comparison(0, 0).compare_entries([theirs], [own], "constant")
        return f"The script's own constant at {line} differs, before the Session.\n{found}"
    return None


def _shuffling_queue(ours: Side) -> str | None:
    for line in ours.remarks[log.QUEUE]:
        return (
            f"The run at {line} reads a shuffling queue, whose order depends on how full its "
            "threads have made it.\nSuch a script differs from itself. Turn the shuffle off to "
            "compare the rest."
        )
    return None


def _race(reference: Side, ours: Side) -> str | None:
    raced = unordered(reference, ours, is_settled=False)
    if not raced:
        return None
    names = sorted(raced)
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
    return (
        f"The run at {raced[names[0]]} reads and writes {listed} with no order between them,\n"
        "or writes it twice. Such a script can differ from itself.\n"
        "Order them with tf.control_dependencies."
    )


def cause(reference: Side, ours: Side, other_feeds: str | None, has_real_tf1: bool) -> str:
    seed = _other_seed(reference, ours)
    feeds = other_feeds and f"The script's own feeds differ, before the Session.\n{other_feeds}"
    if data := _other_constant(ours) or feeds:
        likely = "The clock is a likely cause, as in a seed or a time that is fed."
        if has_real_tf1:
            likely = "Likely causes are the clock, the order of a set, and another NumPy or SciPy."
        return f"{data}\n{seed or likely}"
    unknown = _NO_CAUSE_FOUND if has_real_tf1 else f"{_NO_CAUSE_FOUND}\n{_ASK_TF1}"
    return seed or _shuffling_queue(ours) or _race(reference, ours) or unknown
