from eyechart.stats.agreement import NO_VOTE as NO_VOTE  # FORWARD
from eyechart.stats.agreement import WRONG_KEYS as WRONG_KEYS  # FORWARD
from eyechart.stats.agreement import true_answers as true_answers  # FORWARD
