from eyechart.generated.probe_families import ProbeScene

Scene = ProbeScene  # FORWARD
