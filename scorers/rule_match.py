from eyechart.scorers.marking import rule_match as rule_match  # FORWARD
