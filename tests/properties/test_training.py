import tensorflow as tf
from hypothesis import given, settings

import compatdata
from compatdata.testing import assert_equivalent, strategies
from compatdata.testing._sides import on_reference
from tests.properties.native import assert_same, fetched

# A loop costs five times what a pipeline does.
fewer = settings(max_examples=max(settings().max_examples // 16, 10))


@fewer
@given(strategies.training_loops())
def test_every_loss_and_the_final_weights_are_exactly_a_sessions(loop):
    result = assert_equivalent(loop)
    assert {split for split, *_ in result["history"]} == {"train", "test"}


@fewer
@given(strategies.training_loops())
def test_native_iterators_deal_the_batches_that_the_loop_trained_on(loop):
    splits = ["train", "test"] * loop.epochs
    with on_reference() as v1, v1.Session() as sess:
        batch, start = loop._inputs(v1)
        expected = []
        for split in splits:
            feeds = start(sess, split)
            try:
                while True:
                    expected.append(sess.run(batch, feeds))
            except v1.errors.OutOfRangeError:
                pass

    datasets = {split: loop.dataset(tf, loop.data(split)) for split in set(splits)}
    iterator = compatdata.ReinitializableIterator(datasets["train"].element_spec)
    dealt = []
    for split in splits:
        iterator.initialize(datasets[split])
        dealt += map(fetched, iterator)
    assert_same(expected, dealt)
