from eyechart.suites.pending import Pending as Pending  # FORWARD
from eyechart.suites.pending import estimate as estimate  # FORWARD
