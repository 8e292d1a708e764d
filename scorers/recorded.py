from eyechart.scorers.marking import RECORDED as RECORDED  # FORWARD
from eyechart.scorers.marking import recorded_verdict as recorded_verdict  # FORWARD
