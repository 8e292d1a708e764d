from eyechart.rules.guesses import written_answer as written  # FORWARD
