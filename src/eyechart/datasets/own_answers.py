from eyechart.datasets.own_options import AnswerIs as AnswerIs  # FORWARD
