from eyechart.results.tables import render as render  # FORWARD
