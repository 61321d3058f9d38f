"""Whether each subject's choices from budgets fit one utility function, and how nearly."""
