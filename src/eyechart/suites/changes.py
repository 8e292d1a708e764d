from eyechart.suites.cells import refuse_changes as refuse_changes  # FORWARD
