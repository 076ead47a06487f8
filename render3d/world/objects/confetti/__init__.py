"""`confetti`: bursts of paper, in closed form."""
