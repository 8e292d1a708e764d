from eyechart.scorers.scores import incomplete as incomplete  # FORWARD
