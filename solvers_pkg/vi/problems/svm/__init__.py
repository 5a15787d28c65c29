"""The elastic-net SVM, with its working sets, its start and its finish."""
