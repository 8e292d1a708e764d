from eyechart.tasks.question_task import rule_version as rule_version  # FORWARD
