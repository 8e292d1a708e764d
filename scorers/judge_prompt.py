from eyechart.scorers.judge import JudgePrompt as JudgePrompt  # FORWARD
