"""Store today's results as the self-test's answers. Read the diff: each line should be meant."""

from choicescope.selftest import answers

if __name__ == "__main__":
    answers.remake()
    print(f"Wrote {answers.PATH}")
