from eyechart.results.compare import compare_entries as compare_entries  # FORWARD
