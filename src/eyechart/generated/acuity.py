from eyechart.generated.questions import chart_questions as chart_questions  # FORWARD
from eyechart.generated.questions import example as example  # FORWARD
from eyechart.generated.questions import level_questions as level_questions  # FORWARD
