from eyechart.rules.open_answers import Match as Match  # FORWARD
from eyechart.rules.open_answers import declines as declines  # FORWARD
from eyechart.rules.open_answers import match_answer as match_answer  # FORWARD
