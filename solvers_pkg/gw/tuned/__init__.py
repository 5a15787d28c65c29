"""The tuned iPG: from each start, a search on a surrogate, then a descent on the loss."""
