from eyechart.results.compare_tables import gate_sections as gate_sections  # FORWARD
