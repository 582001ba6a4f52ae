"""Studies, their teams and participants, consent, and who may see what."""
