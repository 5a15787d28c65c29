"""Result files in; leaderboards, regression verdicts and histories out."""

#: The data sets' own scores, each with the sign that makes lower better.
TASK_SCORES = {
    "accuracy": -1,
    "wrong_edges": 1,
    "neighbour_accuracy": -1,
    "ami": -1,
    "foscttm": 1,
    "label_transfer": -1,
    "correspondence_error": 1,
    "qap_gap": 1,
}
#: What a table can be ranked by; "score" is each data set's main score.
RANKINGS = "time", "work", "error", "score", *TASK_SCORES
