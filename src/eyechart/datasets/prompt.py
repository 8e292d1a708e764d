from eyechart.datasets.benchmark import FINAL_ANSWER as FINAL_ANSWER  # FORWARD
from eyechart.datasets.benchmark import Prompt as Prompt  # FORWARD
