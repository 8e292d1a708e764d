from eyechart.suites.run import Abandoned as Abandoned  # FORWARD
