from eyechart.diagnosis.subject import BadBoxes as BadBoxes  # FORWARD
from eyechart.diagnosis.subject import boxes_of as boxes_of  # FORWARD
