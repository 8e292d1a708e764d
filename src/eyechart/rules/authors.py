from eyechart.rules.rules import AUTHORS_RULES as AUTHORS_RULES  # FORWARD
from eyechart.rules.rules import Reply as Reply  # FORWARD
