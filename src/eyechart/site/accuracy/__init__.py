"""The pages of PerceptionBench and V*Bench, and the parts that the eye chart's share."""
