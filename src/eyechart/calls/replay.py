from eyechart.calls.resume import AnswerKey as AnswerKey  # FORWARD
from eyechart.calls.resume import History as History  # FORWARD
from eyechart.calls.resume import answer_key as answer_key  # FORWARD
from eyechart.calls.resume import failed_before as failed_before  # FORWARD
from eyechart.calls.resume import is_resuming as is_resuming  # FORWARD
from eyechart.calls.resume import known_verdict as known_verdict  # FORWARD
from eyechart.calls.resume import next_known_output as next_known_output  # FORWARD
from eyechart.calls.resume import outputs_among as outputs_among  # FORWARD
