"""Drawings for tests."""

import os
import time

import pytest

from eyechart.errors import EyechartError

CIRCLE = '<circle cx="50" cy="50" r="40" fill="red"/>'


def svg(body=CIRCLE, attributes=""):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"{attributes}>{body}</svg>'


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def need(check, *arguments):
    try:
        check(*arguments)
    except EyechartError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(error.message)
