from eyechart.diagnosis.suspects import Decisions as Decisions  # FORWARD
from eyechart.diagnosis.suspects import corrected as corrected  # FORWARD
from eyechart.diagnosis.suspects import read_decisions as read_decisions  # FORWARD
from eyechart.diagnosis.suspects import write_sheet as write_sheet  # FORWARD
