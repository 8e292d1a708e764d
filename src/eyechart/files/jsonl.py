from eyechart.files.readers import read_json_object as read_json_object  # FORWARD
from eyechart.files.readers import read_rows as read_rows  # FORWARD

read_jsonl = read_rows  # FORWARD
