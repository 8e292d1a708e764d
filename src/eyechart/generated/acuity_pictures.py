from eyechart.generated.canvas import picture as picture  # FORWARD
