"""The sections of a study's report. Each is a function from a `Subject` to a list of parts."""
