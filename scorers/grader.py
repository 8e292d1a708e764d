from eyechart.scorers.judge import ATTEMPTS as ATTEMPTS  # FORWARD
from eyechart.scorers.judge import DEFAULT_JUDGE as DEFAULT_JUDGE  # FORWARD
from eyechart.scorers.judge import judge_failure as judge_failure  # FORWARD
from eyechart.scorers.judge import on_openai_endpoint as on_openai_endpoint  # FORWARD
from eyechart.scorers.judge import tried_judge as tried_judge  # FORWARD
