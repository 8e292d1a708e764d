from eyechart.rules.eye_chart import read_answer as read_answer  # FORWARD
