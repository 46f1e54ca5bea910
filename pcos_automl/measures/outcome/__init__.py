"""All that rests on an outcome of two classes: link, calibration, decision and metrics."""
