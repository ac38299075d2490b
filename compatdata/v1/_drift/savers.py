"""The error that `Saver.restore` raises when the checkpoint's folder does not exist."""

import os
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import patches


class NotFoundError(tf.errors.NotFoundError, ValueError):
    """TF1 raised `NotFoundError`, and today's TensorFlow `ValueError`. Scripts catch either."""


def _restore(restore: Callable[..., None], saver: Any, sess: Any, save_path: Any) -> None:
    try:
        restore(saver, sess, save_path)
    except ValueError:
        folder = os.path.dirname(tf.compat.as_text(save_path or ""))
        if not folder or tf.io.gfile.exists(folder):
            raise
        message = f"{folder}; No such file or directory"
        raise NotFoundError(None, None, message) from None


def patch() -> None:
    patches.redirect("restore", _restore)
