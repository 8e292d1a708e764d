from eyechart.generated.chart_families import CHART_FAMILIES as CHART_FAMILIES  # FORWARD
from eyechart.generated.chart_families import VERSION as VERSION  # FORWARD
from eyechart.generated.chart_families import ChartFamily as ChartFamily  # FORWARD
