from eyechart.diagnosis.design import Cause as Cause  # FORWARD
from eyechart.diagnosis.design import Change as Change  # FORWARD
from eyechart.diagnosis.design import Try as Try  # FORWARD
