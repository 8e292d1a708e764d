from eyechart.results.scorecard_tables import trend as trend  # FORWARD
