from eyechart.solvers.prompts import attachments as attachments  # FORWARD
