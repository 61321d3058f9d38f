"""Statistics across subjects, which know nothing of choices."""

LEAST_P = 1e-300  # stands for any smaller p-value, which would be rounded to 0
LEAST_P_NOTE = f"A p-value of {LEAST_P:g} stands for that or less."


def p_words(p_value: float) -> str:
    """'p = 0.034', or 'p < 0.001'."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
