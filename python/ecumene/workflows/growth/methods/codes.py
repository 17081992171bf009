"""A cell of an overlay holds a sum of these. SQL has them from the plan."""

SCORED = 1
AT_START = 2
IN_REFERENCE = 4
FIRST_MODEL = 8  # each further model takes the next bit
PROBABILITY_PCT = 2**17  # times 0 to 100, which a float32 still holds exactly
