"""The parts of `tf.contrib` that no maintained library has."""
