from eyechart.tasks.perceptionbench import PUBLISHED as PUBLISHED  # FORWARD
