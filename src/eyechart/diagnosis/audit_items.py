from eyechart.diagnosis.audit import read_judged as read_judged  # FORWARD
