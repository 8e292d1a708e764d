log_dir: logs/suite
models:
  - {model: openai-api/wire/student, name: old, base_url: "http://127.0.0.1:18476/v1"}
benchmarks:
  - {task: visual_qa, dataset: own.jsonl}
