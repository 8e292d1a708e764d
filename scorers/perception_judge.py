from eyechart.scorers.marking import perception_judge as perception_judge  # FORWARD
from eyechart.scorers.marking import reference_of as reference_of  # FORWARD
