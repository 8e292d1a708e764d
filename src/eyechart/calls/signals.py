from eyechart.calls.faults import SIGNALS as SIGNALS  # FORWARD
from eyechart.calls.faults import ErrorDetails as ErrorDetails  # FORWARD
from eyechart.calls.faults import Meaning as Meaning  # FORWARD
from eyechart.calls.faults import Signal as Signal  # FORWARD
