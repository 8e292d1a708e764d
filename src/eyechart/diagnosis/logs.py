from eyechart.diagnosis.findings import NAME as NAME  # FORWARD
from eyechart.diagnosis.findings import PaidTries as PaidTries  # FORWARD
from eyechart.diagnosis.findings import diagnoses_in as diagnoses_in  # FORWARD
from eyechart.diagnosis.findings import findings_on as findings_on  # FORWARD
