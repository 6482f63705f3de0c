"""The study of Opu et al., which benchmarks/forecast_study.py runs."""
